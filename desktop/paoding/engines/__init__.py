"""Other makers' coding agents, run through their own command lines."""
