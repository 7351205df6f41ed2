"""The interactive page: its scripts and styles, and their assembly into one file."""
