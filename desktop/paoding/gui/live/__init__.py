"""The tray rows, the popup and the page for running hosts."""
