"""Circuits as C99."""
