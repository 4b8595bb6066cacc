"""Other platforms' records of calls, each read by its own format."""
