"""Each model's network, training and evaluation."""
