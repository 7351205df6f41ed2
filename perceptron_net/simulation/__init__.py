"""The three evaluators, and sweeps over many rows."""
