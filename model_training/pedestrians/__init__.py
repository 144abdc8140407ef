"""Trains and evaluates the LSTM that predicts the paths of pedestrians and cyclists."""
