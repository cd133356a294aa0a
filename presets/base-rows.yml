# What a preset is built from when the host cannot dump its own `standard` preset.
# A row with `only` is kept for hosts whose generation has that trait.
rows:
  - id: persona
    name: "@deepseek-ai/dsh-persona"
  - id: agent-instructions
    name: "@deepseek-ai/dsh-agent-instructions"
    config: {maxBytes: 65536}
  - {id: time-context, name: "@deepseek-ai/dsh-time-context", only: {roles: presets}}
  - {id: tool-bash, name: "@deepseek-ai/dsh-tool-bash", disabled: !!js "process.platform === 'win32'"}
  - {id: tool-pwsh, name: "@deepseek-ai/dsh-tool-pwsh", disabled: !!js "process.platform !== 'win32'"}
  - {id: tool-fs, name: "@deepseek-ai/dsh-tool-fs"}
  - {id: tool-fs-search, name: "@deepseek-ai/dsh-tool-fs-search", config: {sampleOverCapGlobResults: false}}
  - {id: tool-jobs, name: "@deepseek-ai/dsh-tool-jobs"}
  - {id: tool-schedule, name: "@deepseek-ai/dsh-tool-schedule", only: {roles: presets}}
  - {id: skill-filesystem, name: "@deepseek-ai/dsh-skill-filesystem"}
  - {id: tool-skill, name: "@deepseek-ai/dsh-tool-skill"}
  - {id: command-goal, name: "@deepseek-ai/dsh-command-goal"}
  - {id: tool-goal, name: "@deepseek-ai/dsh-tool-goal"}
  - id: planning
    name: cordis:group
    group: true
    isolate: {planMode: true}
    config:
      - id: plan-mode
        name: "@deepseek-ai/dsh-plan-mode"
        config:
          section: |-
            Plan mode is on. It ends only when exit_plan_mode succeeds or the user switches mode. Agreement in conversation is not approval, and a request to build something means plan it.
            Investigate without changing anything, and have no other agent change anything. Tools that make changes are still listed, but these rules outrank their descriptions. Do not keep the plan in todo_write.
            Ask the user only what you cannot find out by looking.
            The plan must leave no design decision to whoever carries it out: give the goal, the changes, edge cases, tests and assumptions.
            Submit it as Markdown under a # title through exit_plan_mode, as the only call of that reply. If it is rejected, revise it and submit again. If review is unavailable, stay in plan mode and ask the user to switch.
  - id: compaction
    name: cordis:group
    group: true
    isolate: {compaction: true, toolResultPruner: true}
    config:
      - {id: compaction-basic, name: "@deepseek-ai/dsh-compaction-basic"}
      - {id: command-compact, name: "@deepseek-ai/dsh-command-compact"}
      - id: tool-result-pruner
        name: "@deepseek-ai/dsh-compaction-tool-result-pruner"
        config: {thresholdChars: 8192, headChars: 4096, tailChars: 1024}
  - id: delegation
    name: cordis:group
    group: true
    isolate: {workflowEngine: true}
    config:
      - {id: tool-subagent-control, name: "@deepseek-ai/dsh-tool-subagent-control"}
      - {id: tool-subagent-list-agents, name: "@deepseek-ai/dsh-tool-subagent-control/list-agents"}
      - id: tool-subagent
        name: "@deepseek-ai/dsh-tool-subagent"
        config: {provider: spawn, toolName: subagent, backgroundMode: continuable}
      - id: tool-subagent-fork
        name: "@deepseek-ai/dsh-tool-subagent"
        config: {provider: fork, toolName: subagent_fork, backgroundMode: continuable}
      - id: workflow-worker-thread
        name: "@deepseek-ai/dsh-workflow-worker-thread"
        config: {provider: spawn}
        only: {workflow: worker-thread}
      - {id: workflow-ptc, name: "@deepseek-ai/dsh-workflow-ptc", config: {provider: spawn}, only: {workflow: ptc}}
      - {id: tool-workflow, name: "@deepseek-ai/dsh-tool-workflow"}
      - id: tool-ralph
        name: "@deepseek-ai/dsh-tool-ralph"
        config: {subagentProvider: spawn, maxRounds: 64}
        only: {roles: inline}
  - {id: tool-ask-user, name: "@deepseek-ai/dsh-tool-ask-user"}
  - {id: tool-todo, name: "@deepseek-ai/dsh-tool-todo", config: {allowParallelInProgress: true}}
  - {id: tool-web, name: "@deepseek-ai/dsh-tool-web", config: {fetch: true, searchTimeoutMs: 60000}}
  - {id: present, name: "@deepseek-ai/dsh-tool-present"}

# Laid over the config of these rows, wherever the rows came from.
settings:
  "@deepseek-ai/dsh-compaction-basic": {thresholdRatio: 0.45, maxTokens: 8192}

# Rows that are left out when no agent on the preset has any of their tools: DSH mounts every row at boot.
optional:
  "@deepseek-ai/dsh-plan-mode": [exit_plan_mode]
  "@deepseek-ai/dsh-tool-subagent-control": [send_message, interrupt_agent]
  "@deepseek-ai/dsh-tool-subagent-control/list-agents": [list_agents]
  "@deepseek-ai/dsh-workflow-worker-thread": [workflow, ralph]
  "@deepseek-ai/dsh-workflow-ptc": [workflow, ralph]
  "@deepseek-ai/dsh-tool-workflow": [workflow]
  "@deepseek-ai/dsh-tool-ralph": [ralph]
  "@deepseek-ai/dsh-tool-schedule": [schedule_create, schedule_list, schedule_update, schedule_delete]
  "@deepseek-ai/dsh-tool-present": [present]
