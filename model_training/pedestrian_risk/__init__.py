"""Learns pedestrian risk levels by clustering encounters."""
