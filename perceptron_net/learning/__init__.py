"""Whole networks of perceptrons, learned from data."""
