"""Lane-level maps: reading Lanelet2 files, and looking up the lanes ahead of a vehicle."""
