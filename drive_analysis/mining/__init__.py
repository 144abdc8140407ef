"""Replays the bags of a fleet on Dask, into tables of the moments worth a look."""
