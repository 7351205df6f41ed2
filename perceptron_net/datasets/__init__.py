"""Rows as features and labels, for training gates and for learning networks."""
