"""The fusion stage: measurements in, one scene every 40 ms out."""
