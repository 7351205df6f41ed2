"""A module for each circuit format, the registry by suffix, loading, saving and the library."""
