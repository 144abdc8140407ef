"""Scores a drive's forecasts against what its own tracks did afterwards, with no labels."""
