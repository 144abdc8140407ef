"""The same job done the usual way, as a yardstick. Features, routes and rules are roadcast's own batched code."""
