"""The Updates page, and the version rows of the tray menu."""
