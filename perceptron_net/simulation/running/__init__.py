"""Running a clocked circuit through time: its start and inputs, its steps, and its energy."""
