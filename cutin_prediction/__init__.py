"""The cut-in stage: which neighbours are about to enter the ego's lane."""
