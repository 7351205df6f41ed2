"""Small threshold networks for given functions."""
