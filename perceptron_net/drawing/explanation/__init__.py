"""A circuit in words: rules and scores, and why a row got its label."""
