"""The Team page: a picture of the team beside an editor for the agent that is chosen in it."""
