"""Weights that fit given rows, or a proof that there are none."""
