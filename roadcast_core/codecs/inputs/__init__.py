"""Which message types each input takes, and their decoders. Live nodes and replay both pass raw CDR bytes."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rosbags.serde import SerdeError

from roadcast_core.codecs.inputs import camera, context, motion, radar, tracked, type_names
from roadcast_core.codecs.inputs.class_map import ClassMap
from roadcast_core.codecs.inputs.wire import BIG_ENDIAN, UnusableMessage
from roadcast_core.codecs.types import deserialize, typestore
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Measurement, Undecodable
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters

Decoder = Callable[[bytes], Measurement | None]

_RADAR_TYPES = (type_names.RADAR_TRACKS, type_names.RADAR_SCAN, type_names.POINT_CLOUD)
_CAMERA_TYPES = (type_names.DETECTIONS_3D, type_names.DETECTIONS_2D)
_ACCEPTED = {
    "twist": (type_names.TWIST, type_names.TWIST_WITH_COVARIANCE, type_names.ODOMETRY, type_names.VELOCITY_REPORT),
    "can": (type_names.CAN_FRAME,),
    "imu": (type_names.IMU,),
    "odometry": (type_names.ODOMETRY,),
    "radar": _RADAR_TYPES,
    "extra_radars": _RADAR_TYPES,
    "can_radar": (type_names.CAN_FRAME,),
    "camera": _CAMERA_TYPES,
    "extra_cameras": _CAMERA_TYPES,
    "camera_2d": (type_names.DETECTIONS_2D,),
    "tracked_objects": (type_names.TRACKED_OBJECTS,),
    "lanes": (type_names.LANE_LINES,),
    "plan": (type_names.PATH,),
    "signals": (type_names.TRAFFIC_LIGHTS,),
    "tf_static": (type_names.TRANSFORMS,),
}
INPUT_TYPES = frozenset({type_names.CAMERA_INFO}.union(*_ACCEPTED.values()))
_PLAIN_DECODERS: dict[str, Decoder] = {
    type_names.TWIST: motion.twist,
    type_names.TWIST_WITH_COVARIANCE: motion.twist_with_covariance,
    type_names.VELOCITY_REPORT: motion.velocity_report,
    type_names.ODOMETRY: motion.odometry,
    type_names.IMU: motion.imu,
    type_names.CAN_FRAME: motion.can_frame,
    type_names.RADAR_TRACKS: radar.tracks,
    type_names.RADAR_SCAN: radar.scan,
    type_names.CAMERA_INFO: camera.info,
    type_names.TRACKED_OBJECTS: tracked.objects,
    type_names.LANE_LINES: context.lane_lines,
    type_names.PATH: context.plan,
    type_names.TRAFFIC_LIGHTS: context.signals,
    type_names.TRANSFORMS: context.mountings,
}


@dataclass(frozen=True)
class Subscription:
    input: str  # a key of `Parameters.inputs`
    parameter: str  # the one that names the topic
    topic: str
    types: tuple[str, ...]  # the usual one first


def accepted_types(name: str) -> tuple[str, ...]:
    return _ACCEPTED[name.partition(".")[0]]


def subscriptions(parameters: Parameters) -> list[Subscription]:
    """One for each input that is on, and one for each camera's CameraInfo. Two may share a topic."""
    wanted = []
    for name, group in parameters.inputs.items():
        types = accepted_types(name)
        if group.type:
            chosen = tuple(full for full in types if group.type in (full, full.replace("/msg/", "/")))
            if not chosen:
                raise RoadcastError(f"{name}.type cannot be {group.type!r}: it takes {' or '.join(types)}.")
            types = chosen
        wanted.append(Subscription(name, f"{name}.topic", group.topic, types))
        if isinstance(group, CameraParameters) and group.info_topic:
            wanted.append(Subscription(name, f"{name}.info_topic", group.info_topic, (type_names.CAMERA_INFO,)))
    return wanted


def decoder(name: str, type_name: str, parameters: Parameters) -> Decoder:
    """The decoder never raises: bad bytes give `Undecodable`. None is a CAN error or remote frame, to be ignored."""
    decode = _decoder(name, type_name, parameters)
    malformed = Undecodable(f"not a valid {type_name}")

    def guarded(data: bytes) -> Measurement | None:
        try:
            if data[:2] == BIG_ENDIAN:
                data = bytes(typestore().serialize_cdr(deserialize(data, type_name), type_name, little_endian=True))
            return decode(data)
        except UnusableMessage as error:
            return Undecodable(str(error))
        except (SerdeError, struct.error, ValueError, IndexError):
            return malformed

    typestore().get_msgdef(type_name)  # generates code, which must not delay the first frame
    return guarded


def _decoder(name: str, type_name: str, parameters: Parameters) -> Decoder:
    group: Any = parameters.inputs[name]
    if type_name in _CAMERA_TYPES:
        boxes = camera.boxes_3d if type_name == type_names.DETECTIONS_3D else camera.boxes_2d
        return partial(boxes, classes=ClassMap(group.class_map, f"{name}.class_map"))
    if type_name == type_names.POINT_CLOUD:
        return partial(radar.cloud, doppler_field=group.doppler_field)
    if (name, type_name) == ("twist", type_names.ODOMETRY):
        return lambda data: motion.odometry(data).twist
    return _PLAIN_DECODERS[type_name]
