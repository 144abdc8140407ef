"""The closed loop: the example planner drives through simulated scenes on what a predictor tells it."""
