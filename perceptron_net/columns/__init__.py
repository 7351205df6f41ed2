"""A table's columns as inputs and targets: which is which, and the arrays that they become."""
