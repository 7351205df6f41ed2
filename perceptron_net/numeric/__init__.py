"""Exact numbers, and exact signs of sums at floating-point speed."""
