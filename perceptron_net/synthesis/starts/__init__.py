"""Step 1: several networks for one function, from which the search starts."""
