"""The config file: its typed model and its validation."""
