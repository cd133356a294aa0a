"""What DSH offers a team: tools, skills, models and workspaces."""
