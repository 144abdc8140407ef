"""The topics between the nodes, and the quality of service of everything that they read and write."""

from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from roadcast_core.codecs import stages
from roadcast_core.errors import RoadcastError

DIAGNOSTICS, DIAGNOSTICS_TYPE = "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray"
CLOCK, CLOCK_TYPE = "/clock", "rosgraph_msgs/msg/Clock"

SCENE = "roadcast/scene"
CUT_IN = "roadcast/cut_in"
TRAJECTORIES = "roadcast/trajectories"
RISK = "roadcast/risk"
CODECS: dict[str, stages.StageCodec[Any]] = {
    SCENE: stages.SCENE,
    CUT_IN: stages.CUT_INS,
    TRAJECTORIES: stages.TRAJECTORIES,
    RISK: stages.RISKS,
}

# Frames come in bursts where ego motion is slower than 25 Hz, so the depth is more than one.
RELIABLE = QoSProfile(depth=10)
# Best effort hears reliable and best-effort drivers alike.
SENSOR = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
BUS = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
RECORDED = QoSProfile(depth=100)


def message_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ModuleNotFoundError, AttributeError) as error:
        raise RoadcastError(f"ROS 2 does not know {type_name}: build or install {package}, and source it.") from error
