# Your team of agents for DeepSeek Harness (DSH). Save this file, and Paoding Desktop
# turns it into presets. Everything is optional: to try a setting, remove the "#"
# before it, and before the lines that it is indented under.

profile: web

# The main agent plans, reads and delegates. It cannot write or edit files unless you add those tools.
#main_agent_display_name: My team
#main_agent_extra: [write, "mcp__docs__*"]
#main_agent_remove: [bash]
#main_agent_persona_extra: Answer in British English.

# It delegates to search_external, design, implement and search_internal_deep.
#roles_remove: [design]
#roles:
#  implement:
#    model: deepseek-v4-pro
#    reasoning_effort: max
#  reviewer:                # any other name is a role of your own
#    persona: Review changes for bugs. Change nothing.
#    tools: [read, glob, grep]
#    start_mode: fork       # begin with the conversation so far

# A project can have a team of its own. It inherits nothing from the settings above.
#workspaces:
#  ~/projects/shop:
#    roles_remove: [search_external]
