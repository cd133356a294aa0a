"""What a log may unpack to. Real ones grow 2 to 20 times."""

LIMIT_MB = 64  # for one event, and for a log that also grows more than EXPANSION_LIMIT times
EXPANSION_LIMIT = 200
