"""The trajectories stage: where each road user will go."""
