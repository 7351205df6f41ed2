"""The learners. Each has `learn(sample, options)`, which returns a list of candidates."""
