"""The risk stage: how dangerous the scene and each pedestrian are."""
