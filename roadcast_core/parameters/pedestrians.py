"""Parameters of pedestrian and cyclist paths."""

from roadcast_core.parameters.fields import Group, file


class PedestrianParameters(Group):
    model: str = file("ONNX file from `roadcast train`; empty uses the shipped model.")
