"""Offline tools that look at whole drives."""
