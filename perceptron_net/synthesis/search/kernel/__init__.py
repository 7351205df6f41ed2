"""The compiled inner search, which shrinks one piece of a network by retraining its units."""
