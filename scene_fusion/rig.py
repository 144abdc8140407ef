"""The vehicle's sensors: what each input is, where it is mounted, and how its messages become boxes.

Unlike tracks, this outlives a jump in time, because /tf_static is sent only once.
"""

from dataclasses import replace

import numpy as np

from roadcast_core.measurements import MAP, Boxes, CameraInfo, Detections, ImageBoxes, RadarReturns
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters, Input, MountedInput, RadarParameters
from roadcast_core.scene import Source
from scene_fusion.image_boxes import on_the_ground
from scene_fusion.input_state import InputState, Role
from scene_fusion.mountings import IDENTITY, FrameTree, Placement, from_parameter
from scene_fusion.radar_returns import clustered
from scene_fusion.rejected import Rejected
from scene_fusion.timeline import Entry

MAX_COORDINATE = 1e5  # m, m/s or pixels


class Rig:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters.inputs
        self.inputs = {name: InputState(name, p.topic, _role(name, p)) for name, p in self.parameters.items()}
        self.streams = [state for state in self.inputs.values() if state.role is not Role.OCCASIONAL]
        self.frames = FrameTree()
        self._calibrations: dict[str, CameraInfo] = {}
        self._mountings: dict[str, Placement] = {}
        for name, group in self.parameters.items():
            if isinstance(group, MountedInput) and group.mounting:
                self._mountings[name] = from_parameter(group.mounting)

    def mounting(self, name: str, frame: str) -> Placement:
        """From a message's frame into base_link. Guessing would misplace every object, so there is no default."""
        placement = self._mountings.get(name) or self.frames.placement(frame)
        if placement is None:
            raise Rejected(
                "no mounting",
                f"{self.inputs[name].topic} is ignored: no static transform joins its frame '{frame}' to base_link. "
                f"Publish one on /tf_static or set {name}.mounting.",
            )
        return placement

    def calibrate(self, name: str, info: CameraInfo) -> None:
        if not (np.isfinite(info.projection).all() and np.linalg.det(info.projection) > 0):
            raise Rejected("uncalibrated", f"The CameraInfo of {name} has no valid intrinsics.")
        self._calibrations[name] = info

    def boxes(self, entry: Entry) -> tuple[Boxes, Source, Placement | None]:
        """Any object message as boxes, with the mounting of their frame; None for the map's."""
        state, found = entry.input, entry.measurement
        if isinstance(found, Detections | ImageBoxes):
            for label in found.unmapped_labels[:1]:
                state.complain(
                    entry.arrival, f"Class '{label}' on {state.topic} is unknown: add it to {state.name}.class_map."
                )
        if isinstance(found, Detections):
            in_map = found.frame.lstrip("/") == MAP
            return found.boxes, found.source, None if in_map else self.mounting(state.name, found.frame)
        mounting = self.mounting(state.name, found.frame)
        if isinstance(found, RadarReturns):
            radar = self.parameters[state.name]
            assert isinstance(radar, RadarParameters)
            sane = state.sift((np.abs(np.c_[found.position, found.doppler]) < MAX_COORDINATE).all(1))
            returns = replace(found, position=found.position[sane], doppler=found.doppler[sane])
            return clustered(returns, radar), Source.RADAR, mounting
        assert isinstance(found, ImageBoxes)
        if state.name not in self._calibrations:
            raise Rejected(
                "no CameraInfo", f"{state.topic} is ignored until CameraInfo comes on {state.name}.info_topic."
            )
        sane = state.sift((np.abs(np.c_[found.centre, found.size]) < MAX_COORDINATE).all(1))
        found = replace(
            found, centre=found.centre[sane], size=found.size[sane], kind=found.kind[sane], score=found.score[sane]
        )
        return on_the_ground(found, self._calibrations[state.name], mounting), Source.CAMERA, IDENTITY


def _role(name: str, group: Input) -> Role:
    if name in ("twist", "can", "odometry"):
        return Role.SPEED
    if isinstance(group, RadarParameters | CameraParameters) or name == "tracked_objects":
        return Role.OBJECTS
    return Role.AID if name in ("imu", "lanes") else Role.OCCASIONAL
