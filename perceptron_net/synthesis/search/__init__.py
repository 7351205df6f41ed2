"""Step 2: shrinking a network. A schedule runs rounds, and a round walks on each piece."""
