# Starting points for a team. Each sets these two keys, and leaves roles of one's own alone.

lite:
  roles_remove: [search_external, design]
  main_agent_extra: []
research:
  roles_remove: [design, implement]
  main_agent_extra: []
full:
  roles_remove: []
  main_agent_extra: ["mcp__*"]
