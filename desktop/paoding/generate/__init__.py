"""Team + host -> the files wanted, and landing them safely."""
