"""The forecast stage, and the forms in which planners and viewers read it."""
