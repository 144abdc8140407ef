"""Paths of pedestrians and cyclists."""
