"""The reverse of decoding: writes measurements as the messages that a vehicle would publish, for generated drives."""

from functools import singledispatch
from typing import Any

import numpy as np

from roadcast_core import measurements
from roadcast_core.arrays import Floats
from roadcast_core.codecs.inputs import context, radar, tracked, type_names, wire
from roadcast_core.codecs.types import message, serialize
from roadcast_core.geometry import direction, norm
from roadcast_core.measurements import BASE_LINK, Arrival, Boxes, Stamped
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters
from roadcast_core.scene import Kind, Source
from roadcast_core.timebase import SECOND

_ORIGIN = np.zeros(3)


def encode(arrival: Arrival, parameters: Parameters) -> tuple[str, str, bytes]:
    """(topic, type, CDR). A box keeps only the yaw of its orientation."""
    group = parameters.inputs[arrival.input]
    topic = group.topic
    if isinstance(group, CameraParameters) and isinstance(arrival.measurement, measurements.CameraInfo):
        topic = group.info_topic
    built = _message(arrival.measurement)
    return topic, built.__msgtype__, serialize(built)


def _geometry(name: str, *values: Any) -> Any:
    return message(f"geometry_msgs/msg/{name}", *values)


def _time(stamp: int) -> Any:
    return message("builtin_interfaces/msg/Time", *divmod(int(stamp), SECOND))


def _header(stamped: Stamped) -> Any:
    return message("std_msgs/msg/Header", _time(stamped.stamp), stamped.frame)


def _vector(xyz: Any) -> Any:
    return _geometry("Vector3", *xyz)


def _pose(xyz: Any, yaw: float = 0.0) -> Any:
    """A NaN yaw becomes the all-zero quaternion."""
    turn = (0, 0, 0, 0) if np.isnan(yaw) else (0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
    return _geometry("Pose", _geometry("Point", *xyz), _geometry("Quaternion", *turn))


def _with_covariance(value: Any, linear: Floats | float = 0.0) -> Any:
    covariance = np.zeros(wire.COVARIANCE)
    covariance[wire.LINEAR_COVARIANCE] = linear
    return message(f"{value.__msgtype__}WithCovariance", value, covariance)


def _motion(twist: measurements.Twist) -> Any:
    return _geometry("Twist", _vector((twist.vx, twist.vy, 0)), _vector((0, 0, twist.yaw_rate)))


def _uuid(uuid: Any) -> Any:
    return message("unique_identifier_msgs/msg/UUID", np.ascontiguousarray(uuid, np.uint8))


def _hypotheses(kind: int, score: float, covariance: Floats | float = 0.0) -> list[Any]:
    hypothesis = message("vision_msgs/msg/ObjectHypothesis", Kind(kind).name.lower(), score)
    return [
        message("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis, _with_covariance(_pose(_ORIGIN), covariance))
    ]


@singledispatch
def _message(measurement: object) -> Any:
    raise TypeError(f"{type(measurement).__name__} has no message")


@_message.register
def _twist(twist: measurements.Twist) -> Any:
    return message(type_names.TWIST, _header(twist), _motion(twist))


@_message.register
def _odometry(odometry: measurements.Odometry) -> Any:
    x, y, yaw, z = odometry.pose
    pose, twist = _with_covariance(_pose((x, y, z), yaw)), _with_covariance(_motion(odometry.twist))
    return message(type_names.ODOMETRY, _header(odometry), BASE_LINK, pose, twist)


@_message.register
def _imu(imu: measurements.Imu) -> Any:
    unknown, not_measured = np.zeros(9), np.array([-1.0] + [0.0] * 8)
    vectors = _vector(imu.angular_velocity), unknown, _vector(imu.acceleration), unknown
    return message(type_names.IMU, _header(imu), _pose(_ORIGIN).orientation, not_measured, *vectors)


@_message.register
def _can_frame(frame: measurements.CanFrame) -> Any:
    data = np.frombuffer(frame.data.ljust(8, b"\0"), np.uint8)
    return message(type_names.CAN_FRAME, _header(frame), frame.id, False, frame.extended, False, len(frame.data), data)


@_message.register
def _detections(detections: measurements.Detections) -> Any:
    header, boxes = _header(detections), detections.boxes
    rows = range(len(boxes))
    if detections.source == Source.RADAR:
        return message(type_names.RADAR_TRACKS, header, [_radar_track(boxes, row) for row in rows])
    if detections.source == Source.CAMERA:
        return message(type_names.DETECTIONS_3D, header, [_detection(header, boxes, row) for row in rows])
    return message(type_names.TRACKED_OBJECTS, header, [_tracked_object(boxes, row) for row in rows])


def _radar_track(boxes: Boxes, row: int) -> Any:
    upper, unknown = ([0, 0, 0, 1, 1, 2], [0, 1, 2, 1, 2, 2]), np.zeros(6, np.float32)
    kind = int(boxes.kind[row])
    return message(
        "radar_msgs/msg/RadarTrack",
        _uuid(boxes.uuid[row]),
        _geometry("Point", *boxes.position[row]),
        _vector(boxes.velocity[row]),
        _vector(_ORIGIN),
        _vector(boxes.size[row]),
        radar.AUTOWARE_CLASSES + kind if kind else 0,
        boxes.position_covariance[row][upper].astype(np.float32),
        boxes.velocity_covariance[row][upper].astype(np.float32),
        unknown,
        unknown,
    )


def _detection(header: Any, boxes: Boxes, row: int) -> Any:
    centre = _pose(boxes.position[row], float(direction(boxes.forward[row])))
    return message(
        "vision_msgs/msg/Detection3D",
        header,
        _hypotheses(boxes.kind[row], boxes.score[row], boxes.position_covariance[row]),
        message("vision_msgs/msg/BoundingBox3D", centre, _vector(boxes.size[row])),
        boxes.uuid[row].tobytes().hex() if boxes.uuid[row].any() else "",
    )


def _tracked_object(boxes: Boxes, row: int) -> Any:
    def autoware(name: str, *values: Any) -> Any:
        return message(f"autoware_perception_msgs/msg/{name}", *values)

    yaw, still = float(direction(boxes.forward[row])), _vector(_ORIGIN)
    availability = tracked.HEADING_UNAVAILABLE if np.isnan(yaw) else tracked.HEADING_AVAILABLE
    yaw = 0.0 if np.isnan(yaw) else yaw
    axes = wire.rotations(np.array([[0, 0, np.sin(yaw / 2), np.cos(yaw / 2)]]))[0]
    twist = _geometry("Twist", _vector(boxes.velocity[row] @ axes), still)
    kinematics = autoware(
        "TrackedObjectKinematics",
        _with_covariance(_pose(boxes.position[row], yaw), boxes.position_covariance[row]),
        _with_covariance(twist, axes.T @ boxes.velocity_covariance[row] @ axes),
        _with_covariance(_geometry("Accel", still, still)),
        availability,
        False,
    )
    classes = [autoware("ObjectClassification", boxes.kind[row], 1.0)]
    shape = autoware("Shape", tracked.BOUNDING_BOX, _geometry("Polygon", []), _vector(boxes.size[row]))
    return autoware("TrackedObject", _uuid(boxes.uuid[row]), boxes.score[row], classes, kinematics, shape)


@_message.register
def _radar_returns(scan: measurements.RadarReturns) -> Any:
    level, height = norm(scan.position), scan.position[:, 2]
    polar = np.hypot(level, height), direction(scan.position), np.arctan2(height, level), scan.doppler
    returns = [message("radar_msgs/msg/RadarReturn", *values, 0.0) for values in zip(*polar, strict=True)]
    return message(type_names.RADAR_SCAN, _header(scan), returns)


@_message.register
def _image_boxes(boxes: measurements.ImageBoxes) -> Any:
    header, detections = _header(boxes), []
    for centre, size, kind, score in zip(boxes.centre, boxes.size, boxes.kind, boxes.score, strict=True):
        pose = message("vision_msgs/msg/Pose2D", message("vision_msgs/msg/Point2D", *centre), 0.0)
        box = message("vision_msgs/msg/BoundingBox2D", pose, *size)
        detections.append(message("vision_msgs/msg/Detection2D", header, _hypotheses(kind, score), box, ""))
    return message(type_names.DETECTIONS_2D, header, detections)


@_message.register
def _camera_info(info: measurements.CameraInfo) -> Any:
    intrinsics = np.asarray(info.projection, float)
    width, height = (round(2 * centre) for centre in intrinsics[:2, 2])
    matrices = np.zeros(5), intrinsics.ravel(), np.eye(3).ravel(), np.c_[intrinsics, _ORIGIN].ravel()
    whole_image = message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    return message(type_names.CAMERA_INFO, _header(info), height, width, "plumb_bob", *matrices, 0, 0, whole_image)


@_message.register
def _lane_lines(lanes: measurements.LaneLines) -> Any:
    columns = lanes.index, lanes.coefficients.astype(np.float32, order="C"), lanes.range, lanes.confidence
    lines = [message("roadcast/msg/LaneLine", *values) for values in zip(*columns, strict=True)]
    return message(type_names.LANE_LINES, _header(lanes), lines)


@_message.register
def _plan(plan: measurements.Plan) -> Any:
    poses = [
        _geometry("PoseStamped", _header(Stamped(stamp, plan.frame)), _pose((*point, 0)))
        for stamp, point in zip(plan.stamps, plan.points, strict=True)
    ]
    return message(type_names.PATH, _header(plan), poses)


@_message.register
def _signals(signals: measurements.Signals) -> Any:
    red = message("autoware_perception_msgs/msg/TrafficLightElement", context.RED, context.CIRCLE, context.SOLID_ON, 1)
    groups = [message("autoware_perception_msgs/msg/TrafficLightGroup", group, [red], []) for group in signals.stop_ids]
    return message(type_names.TRAFFIC_LIGHTS, _time(signals.stamp), groups)


@_message.register
def _mountings(mountings: measurements.Mountings) -> Any:
    transforms = [
        _geometry(
            "TransformStamped",
            _header(Stamped(0, pose.parent)),
            pose.child,
            _geometry("Transform", _vector(pose.translation), _geometry("Quaternion", *pose.rotation)),
        )
        for pose in mountings.poses
    ]
    return message(type_names.TRANSFORMS, transforms)
