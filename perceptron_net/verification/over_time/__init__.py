"""Proofs over time: the shortest run from the start that meets a goal, or that none does."""
