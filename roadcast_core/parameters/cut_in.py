"""Parameters of the cut-in stage."""

from roadcast_core.parameters.fields import Group, file


class CutInParameters(Group):
    model: str = file("ONNX file from `roadcast train`; empty uses the shipped model.")
