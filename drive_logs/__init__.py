"""Bags, public data sets and generated drives, all read as a stream of arrivals."""
