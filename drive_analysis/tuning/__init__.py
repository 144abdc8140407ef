"""Sweeps a model's one sensitivity parameter on the user's own drives."""
