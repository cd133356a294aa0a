"""The tray and its windows. No other package imports Qt."""
