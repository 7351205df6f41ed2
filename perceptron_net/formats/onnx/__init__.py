"""ONNX models. `graph` checks one, `operators` runs it on `sums`, and `network` makes the units."""
