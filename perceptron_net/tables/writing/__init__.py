"""Writing tables, in each of their layouts."""
