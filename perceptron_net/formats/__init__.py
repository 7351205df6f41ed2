"""A module for each circuit format, the registry by suffix, and the library."""
