"""Simulated traffic from Eclipse SUMO, run as a program of its own."""
