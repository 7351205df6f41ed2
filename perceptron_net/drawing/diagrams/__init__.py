"""Diagrams: select a piece, sketch it, style it in DOT, lay it out and render it."""
