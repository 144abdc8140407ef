"""Learns scene risk from how drivers reacted."""
