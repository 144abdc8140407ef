"""Training and evaluation of the cut-in networks."""
