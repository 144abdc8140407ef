"""Looks a bag over as an integrator would, and works out the parameters that it needs."""
