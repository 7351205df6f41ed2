"""Learning gates from data with the primal, dual and kernel rules."""
