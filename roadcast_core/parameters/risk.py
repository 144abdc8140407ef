"""Parameters of the risk stage."""

from typing import Literal

from roadcast_core.parameters.fields import Group, file, number, setting

SENSITIVITY = "Multiplies the odds of the learned MEDIUM and HIGH levels. The kinematic floor does not move."


class SceneRiskParameters(Group):
    model: str = file("Model file from `roadcast train`; empty uses the shipped model.")
    sensitivity: float = number(1.0, "", 0.05, 20, SENSITIVITY, tunable=True)
    hold: float = number(0.5, "s", 0, 5, "How long a level outlasts its cause.", tunable=True)
    graph: Literal["scaled", "paper"] = setting("scaled", "For training: the scene graph. A model remembers its own.")
    kernel: Literal["weisfeiler_lehman", "shortest_path", "neighbourhood_hash"] = setting(
        "weisfeiler_lehman", "For training: the graph kernel. A model remembers its own."
    )
    automated_topic: str = setting(
        "", "For training: a std_msgs/Bool topic that is true during automated driving, which is left out."
    )


class PedestrianRiskParameters(Group):
    model: str = file("Model file from `roadcast train`; empty uses the shipped model.")
    sensitivity: float = number(1.0, "", 0.05, 20, SENSITIVITY, tunable=True)
    hold: float = number(0.3, "s", 0, 5, "How long a level outlasts its cause.", tunable=True)
    clustering: Literal["kpca", "spectral"] = setting(
        "kpca", "For training: K-means on kernel principal components, or spectral clustering."
    )
