"""Real programs and scripted servers for the tests. Nothing here leaves loopback once installed."""
