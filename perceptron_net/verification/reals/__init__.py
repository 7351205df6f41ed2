"""Proofs over real inputs."""
