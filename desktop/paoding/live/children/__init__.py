"""Swarms and routed sub-agents. What this package says is for the model, and so in English."""
