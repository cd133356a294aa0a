"""Finding and reading DSH: its home, versions, profiles, patch layers and child processes."""
