"""Judging circuit files, alone or against a reference."""
