"""Shows `Parameters` as a node's ROS parameters, and decides on changes to them."""

from collections.abc import Callable, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.describe import declaration_of
from roadcast_core.parameters.loading import flatten, from_flat

SIM_TIME = "use_sim_time"
ROS_OWN = (SIM_TIME, "start_type_description_service")
# The node that reads each group's tunable parameters.
TUNED_BY = {"cut_in": "cut_in", "scene_risk": "risk", "pedestrian_risk": "risk"}


def declare(node: Node, base: Parameters) -> Parameters:
    """`base` under the node's own overrides (`-p`, `--params-file`), which rclpy has declared already."""
    given = {name: one.value for name, one in node.get_parameters_by_prefix("").items() if name not in ROS_OWN}
    parameters = from_flat(given, base)
    for name in given:
        node.undeclare_parameter(name)
    declared = [
        (name, list(value) if isinstance(value, tuple) else value) for name, value in flatten(parameters).items()
    ]
    node.declare_parameters("", [(name, value, _descriptor(name)) for name, value in declared], ignore_override=True)
    return parameters


def accept_changes(node: Node, stage: str, parameters: Parameters, retune: Callable[[Parameters], None]) -> None:
    """A change reaches `retune` before the next frame, or is refused with the reason."""

    def decide(changes: Sequence[Any]) -> SetParametersResult:
        nonlocal parameters
        try:
            for change in changes:
                _check_tunable(change.name, stage)
            parameters = from_flat({change.name: change.value for change in changes}, parameters)
        except RoadcastError as error:
            return SetParametersResult(successful=False, reason=str(error))
        retune(parameters)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(decide)


def _check_tunable(name: str, stage: str) -> None:
    declaration = declaration_of(name)
    if declaration is None or not declaration.tunable:
        raise RoadcastError(f"{name} is read only at start-up: change it in the config file and restart.")
    owner = TUNED_BY[name.partition(".")[0]]
    if owner != stage:
        raise RoadcastError(f"This node does not use {name}: set it on roadcast_{owner}.")


def _descriptor(name: str) -> ParameterDescriptor:
    """Types and ranges are left to `Parameters`, so that 1 is as good as 1.0 and refusals read as in replay."""
    declaration = declaration_of(name)
    assert declaration
    return ParameterDescriptor(
        description=declaration.description, additional_constraints=declaration.allowed, dynamic_typing=True
    )
