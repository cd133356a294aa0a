"""Plugins in DSH's profiles: what is installed, what is newer, upgrading and rolling back."""
