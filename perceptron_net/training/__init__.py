"""Learning one gate for each target from data."""
