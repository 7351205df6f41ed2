"""The learning rules. Read `primal` first; `driver` runs any of them to its end."""
