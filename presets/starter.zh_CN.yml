# 你在 DeepSeek Harness（DSH）中的 Agent 团队。保存此文件，Paoding Desktop 就会把它生成为预设。
# 所有设置都是可选的：删掉该行及其上级各行行首的“#”即可试用。冒号和逗号请用半角。

profile: web

# 主 Agent 负责规划、阅读和委派。除非你加上相应的工具，否则它不能写入或修改文件。
#main_agent_display_name: 我的团队
#main_agent_extra: [write, "mcp__docs__*"]
#main_agent_remove: [bash]
#main_agent_persona_extra: 始终用简体中文回答。

# 它可以委派给 search_external、design、implement 和 search_internal_deep。
#roles_remove: [design]
#roles:
#  implement:
#    model: deepseek-v4-pro
#    reasoning_effort: max
#  reviewer:                # 其他任何名称都是自定义角色
#    persona: 审查改动，找出缺陷。不要修改任何文件。
#    tools: [read, glob, grep]
#    start_mode: fork       # 启动时带上目前为止的会话

# 项目可以有自己的团队，它不继承上面的任何设置。
#workspaces:
#  ~/projects/shop:
#    roles_remove: [search_external]
