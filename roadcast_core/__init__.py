"""Types between stages, geometry, codecs, parameters and model loading."""
