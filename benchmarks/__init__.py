"""Side-by-side timings against other tools. Run them with `python -m benchmarks`."""
