"""Reports on a circuit: size, checks and tolerance to noise."""
