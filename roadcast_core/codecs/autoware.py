"""A forecast as autoware_perception_msgs/PredictedObjects, written as CDR straight from arrays.

As in the forecast's codec, every road user is laid out with all its modes and one mask drops the unused words.
"""

import numpy as np
from numpy.typing import NDArray

from roadcast_core.arrays import Floats
from roadcast_core.codecs import cdr
from roadcast_core.geometry import direction, from_frame, norm, rotate
from roadcast_core.measurements import MAP
from roadcast_core.predictions import MAX_MODES, Forecast
from roadcast_core.timebase import PATH_POINTS, PATH_STEP, SECOND

PREDICTED_OBJECTS_TYPE = "autoware_perception_msgs/msg/PredictedObjects"

TURNING_SPEED = 0.5  # m/s; a slower stretch of path says nothing of where a road user points
BOUNDING_BOX = 0
XX, XY, YX, YY = 0, 1, 6, 7  # in a row-major 6 x 6 covariance

_POSE = [("position", "<f8", 3), ("orientation", "<f8", 4)]
_MOTION = [("linear", "<f8", 3), ("angular", "<f8", 3), ("covariance", "<f8", 36)]
_PATH = np.dtype([("length", "<u4"), ("poses", _POSE, PATH_POINTS), ("time_step", "<u4", 2), ("confidence", "<f4")])
_OBJECT = np.dtype(
    [
        ("uuid", "u1", 16),
        ("existence", "<f4"),
        ("classes", "<u4"),
        ("label", "<u4"),  # a uint8 and its padding
        ("label_probability", "<f4"),
        ("first_padding", "<u4"),  # only the first object starts off a multiple of eight bytes
        ("pose", _POSE),
        ("pose_covariance", "<f8", 36),
        ("twist", _MOTION),
        ("acceleration", _MOTION),
        ("modes", "<u4"),
        ("paths", _PATH, MAX_MODES),
        ("shape", "<u4"),  # a uint8 and its padding
        ("footprint", "<u4", 2),  # an empty list and its padding
        ("dimensions", "<f8", 3),
    ]
)


def _word_of(field: str) -> int:
    return int(dict(_OBJECT.fields or {})[field][1]) // cdr.WORD


_WORDS = np.arange(_OBJECT.itemsize // cdr.WORD)
_PADDING = _word_of("first_padding")
_PATHS_END = _word_of("paths") + np.arange(MAX_MODES + 1)[:, None] * _PATH.itemsize // cdr.WORD
_IN_USE = ((_WORDS < _PATHS_END) | (_word_of("shape") <= _WORDS)) & (_WORDS != _PADDING)  # row m: with m modes


def encode_predicted_objects(forecast: Forecast) -> bytes:
    """In `map`, so the scene must be localised."""
    scene, users, paths = forecast.scene, forecast.scene.users, forecast.trajectories.paths
    map_pose, map_yaw = scene.map_pose[:3], scene.map_pose[2]
    heading = users.heading.astype(float)
    z = scene.map_pose[3] + centre_height(users.z, users.size)

    records = np.zeros(len(users), _OBJECT)
    records["uuid"], records["existence"] = users.uuid, users.existence
    records["classes"], records["label"], records["label_probability"] = 1, users.kind, 1
    records["shape"], records["dimensions"] = BOUNDING_BOX, users.size

    position = from_frame(users.position.astype(float), map_pose)
    _fill_poses(records["pose"], position, z, heading + map_yaw)
    _fill_covariance(records["pose_covariance"], users.position_sigma, map_yaw)
    records["twist"]["linear"][:, :2] = rotate(users.velocity, -heading)
    _fill_covariance(records["twist"]["covariance"], users.velocity_sigma, -heading)
    records["acceleration"]["linear"][:, :2] = rotate(users.acceleration, -heading)

    records["modes"] = np.count_nonzero(paths.probabilities, axis=1)
    out = records["paths"]
    out["length"], out["time_step"] = PATH_POINTS, divmod(round(PATH_STEP * SECOND), SECOND)
    out["confidence"] = paths.probabilities
    yaws = path_headings(paths.points, users.heading) + np.float32(map_yaw)
    _fill_poses(out["poses"], from_frame(paths.points.astype(float), map_pose), z[:, None, None], yaws)

    in_use = _IN_USE[records["modes"]]
    in_use[:1, _PADDING] = True
    start = cdr.LITTLE_ENDIAN + cdr.header(scene.stamp, MAP) + cdr.COUNT.pack(len(users))
    body: bytes = records.view("<u4")[in_use.ravel()].tobytes()
    return start + body


def centre_height(z: Floats, size: Floats) -> Floats:
    """A box whose height no sensor measures stands on the ground."""
    return np.where(z == 0, size[:, 2] / 2, z)


def path_headings(points: Floats, heading: Floats) -> Floats:
    """Which way each of N road users points along its N x M x P x 2 paths: unchanged wherever it stands still."""
    steps = np.gradient(points, axis=2)
    angles, moving = direction(steps), norm(steps) > TURNING_SPEED * PATH_STEP
    reversing = moving[..., 0] & (np.cos(angles[..., 0] - heading[:, None]) < 0)
    angles += np.float32(np.pi) * reversing[..., None]
    angles[..., 0] = heading[:, None]
    last_moving = np.maximum.accumulate(moving * np.arange(points.shape[2]), axis=2)
    return np.take_along_axis(angles, last_moving, axis=2)


def _fill_poses(poses: NDArray[np.void], xy: Floats, z: Floats, yaw: Floats) -> None:
    poses["position"][..., :2], poses["position"][..., 2] = xy, z
    poses["orientation"][..., 2], poses["orientation"][..., 3] = np.sin(yaw / 2), np.cos(yaw / 2)


def _fill_covariance(covariance: Floats, sigma: Floats, angle: Floats | float) -> None:
    """Of independent errors along x and y, seen from axes that are turned by -`angle`."""
    cos, sin, (along, across) = np.cos(angle), np.sin(angle), (sigma**2).T
    covariance[:, XX] = cos * cos * along + sin * sin * across
    covariance[:, YY] = sin * sin * along + cos * cos * across
    covariance[:, XY] = covariance[:, YX] = cos * sin * (along - across)
