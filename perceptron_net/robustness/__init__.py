"""How much a circuit can stand: flipped inputs, and weights that are off."""
