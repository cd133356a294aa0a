"""The link to a running DSH, and what is built on it."""
