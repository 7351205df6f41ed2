"""Boolean cells, and the one lowering of threshold units to them."""
