"""The circuit model, and the ways to build and transform one."""
