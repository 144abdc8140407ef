"""The shells that run the stages: the pipeline, the nodes and replay."""
