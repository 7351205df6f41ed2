"""Proofs: equivalence of circuits, and inputs that give wanted outputs."""
