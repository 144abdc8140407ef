"""Training and evaluation of the lane, speed, interaction and junction exit models."""
