"""Finding out what is wrong with a DSH home, and mending it reversibly."""
