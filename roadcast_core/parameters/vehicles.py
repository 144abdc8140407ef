"""Parameters of vehicle paths."""

from roadcast_core.parameters.fields import Group, file


class VehicleParameters(Group):
    model: str = file("ONNX file from `roadcast train`; empty uses the shipped model.")


class MapParameters(Group):
    path: str = file("Lanelet2 map (.osm).")
