"""Marking: the reference, the demands on a file's form, its score, and feedback."""
