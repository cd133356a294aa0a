"""What the agents cost, read from the logs that DSH keeps."""
