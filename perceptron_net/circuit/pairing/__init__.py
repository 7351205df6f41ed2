"""Pairing names: the ports of two circuits, or a circuit's ports and a table's columns."""
