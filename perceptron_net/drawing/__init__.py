"""Diagrams, plots and the interactive page."""
