"""What a log may unpack to."""

LIMIT_MB = 64  # for one event, and for a log that also grows more than EXPANSION_LIMIT times
EXPANSION_LIMIT = 200
