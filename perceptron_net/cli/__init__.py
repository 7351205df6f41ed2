"""The pnet command. This is the only package that prints."""
