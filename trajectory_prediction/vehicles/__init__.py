"""Paths of motor vehicles: routes, the choice between them, and motion along each."""
