"""Autoware's nested messages between the nodes, built and read as rclpy objects."""

import numpy as np
from autoware_perception_msgs import msg as autoware
from geometry_msgs.msg import Pose
from rclpy.serialization import deserialize_message, serialize_message

from roadcast_core.predictions import Paths
from roadcast_core.scene import RoadUsers
from roadcast_core.timebase import PATH_STEP, SECOND


def _poses(points: np.ndarray, headings: np.ndarray) -> list[Pose]:
    values = zip(points.tolist(), np.sin(headings / 2).tolist(), np.cos(headings / 2).tolist(), strict=True)
    poses = []
    for (x, y), z, w in values:
        pose = Pose()  # filling it in is quicker than passing its parts to the constructor
        pose.position.x, pose.position.y, pose.orientation.z, pose.orientation.w = x, y, z, w
        poses.append(pose)
    return poses


def _described(kind: type, users: RoadUsers, row: int) -> object:
    one = kind(existence_probability=float(users.existence[row]))
    one.object_id.uuid = users.uuid[row]
    one.classification = [autoware.ObjectClassification(label=int(users.kind[row]), probability=1.0)]
    size = one.shape.dimensions
    size.x, size.y, size.z = users.size[row].tolist()
    return one


def tracked_objects(users: RoadUsers) -> bytes:
    """The present only. Nodes would keep their own histories, which is not charged here."""
    message = autoware.TrackedObjects()
    for row, pose in enumerate(_poses(users.position, users.heading)):
        one = _described(autoware.TrackedObject, users, row)
        one.kinematics.pose_with_covariance.pose = pose
        velocity = one.kinematics.twist_with_covariance.twist.linear
        velocity.x, velocity.y = users.velocity[row].tolist()
        message.objects.append(one)
    return serialize_message(message)


def predicted_objects(users: RoadUsers, paths: Paths) -> bytes:
    message, steps = autoware.PredictedObjects(), np.gradient(paths.points, axis=2)
    headings = np.arctan2(steps[..., 1], steps[..., 0])
    for row, pose in enumerate(_poses(users.position, users.heading)):
        one = _described(autoware.PredictedObject, users, row)
        one.kinematics.initial_pose_with_covariance.pose = pose
        for mode in np.flatnonzero(paths.probabilities[row]):
            path = autoware.PredictedPath(path=_poses(paths.points[row, mode], headings[row, mode]))
            path.confidence, path.time_step.nanosec = float(paths.probabilities[row, mode]), round(PATH_STEP * SECOND)
            one.kinematics.predicted_paths.append(path)
        message.objects.append(one)
    return serialize_message(message)


def read_tracked(data: bytes) -> np.ndarray:
    objects = deserialize_message(data, autoware.TrackedObjects).objects
    positions = (one.kinematics.pose_with_covariance.pose.position for one in objects)
    return np.array([(position.x, position.y) for position in positions])


def read_predicted(data: bytes) -> np.ndarray:
    objects = deserialize_message(data, autoware.PredictedObjects).objects
    paths = (path.path for one in objects for path in one.kinematics.predicted_paths)
    return np.array([[(pose.position.x, pose.position.y) for pose in path] for path in paths])
