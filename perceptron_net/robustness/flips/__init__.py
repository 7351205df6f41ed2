"""The fewest input bits whose flipping changes an output."""
