"""Parameters of the risk stage."""

from roadcast_core.parameters.fields import Group, file


class SceneRiskParameters(Group):
    model: str = file("Model file from `roadcast train`; empty uses the shipped model.")


class PedestrianRiskParameters(Group):
    model: str = file("Model file from `roadcast train`; empty uses the shipped model.")
