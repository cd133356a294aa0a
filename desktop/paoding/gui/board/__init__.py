"""The window that shows swarms and routed sub-agents."""
