"""Turns one sensor's boxes into what the tracker takes: checked, in the present base_link, over ground, with noise."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import direction, norm, pairs
from roadcast_core.measurements import Boxes
from roadcast_core.parameters.inputs import CameraParameters, Input, RadarParameters
from roadcast_core.scene import Kind
from scene_fusion.ego_motion import MAX_SPEED, EgoState
from scene_fusion.mountings import Placement

MAX_RANGE = 250.0  # m; further objects are ignored
ABSURD_RANGE = 1e4  # m
MAX_SIZE = 60.0  # m
MAX_VARIANCE = 1e4
UNMEASURED = 1e4  # variance of a velocity component that the sensor does not give
NOISE_FLOOR = (0.1, 0.05)  # m along and across the line of sight, at no range
RADAR_CROSS_FLOOR = 0.1  # m
RADAR_CROSS_SPEED_NOISE = 1.5  # m/s; radars infer it, late and roughly
TRACKER_NOISE, TRACKER_SPEED_NOISE = 0.1, 0.2


@dataclass(frozen=True, eq=False)
class Observations(Table):
    position: Floats  # N x 2
    variance: Floats  # N x 2
    stated: Mask  # N: the variance is the sensor's own word, not our default
    velocity: Floats  # N x 2
    velocity_covariance: Floats  # N x 2 x 2
    heading: Floats  # N; NaN where unknown
    size: Floats  # N x 3; 0 where unknown
    z: Floats  # N
    kind: Ints  # N
    score: Floats  # N
    uuid: Ints  # N x 16

    @property
    def key(self) -> Ints:
        """The sensor's id as one number; 0 for none."""
        halves = np.ascontiguousarray(self.uuid).view(np.uint64)
        key: Ints = halves[:, 0] + halves[:, 1] * np.uint64(0x9E3779B97F4A7C15)
        return key


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """How a message's frame, and the ego at its stamp, stand in the present base_link."""

    sensor: Placement
    ego: Placement
    motion: EgoState

    @property
    def axis(self) -> Floats:
        return self.sensor.rotation[:2, 0]


def is_sane(boxes: Boxes, view: Viewpoint) -> Mask:
    """A NaN velocity or heading means "not given", so only an infinite or huge one is absurd."""
    sane: Mask = (
        (np.abs(boxes.position - view.sensor.inverse().translation) < ABSURD_RANGE).all(1)
        & (np.abs(boxes.size) < MAX_SIZE).all(1)
        & ~(np.abs(boxes.velocity) > 2 * MAX_SPEED).any(1)
        & ~(np.abs(boxes.forward) > 2).any(1)
        & np.isfinite(boxes.score)
    )
    return sane


def observe(boxes: Boxes, view: Viewpoint, parameters: Input) -> Observations:
    """`boxes` must be sane."""
    rotation = view.sensor.rotation[:2]
    position = view.sensor.apply(boxes.position)
    is_sensor = isinstance(parameters, RadarParameters | CameraParameters)
    sight = position[:, :2] - view.sensor.translation[:2] * is_sensor
    distance = np.maximum(norm(sight), 1e-3)
    sight = sight / distance[:, None]

    variance = _default_variance(sight, distance, parameters)
    given, stated = _stated(boxes.position_covariance, rotation)
    if stated.any():
        variance[stated] = np.maximum(given[stated][:, (0, 1), (0, 1)], 1e-4)

    velocity, covariance = _velocities(boxes, position[:, :2], sight, view, parameters)
    forward = boxes.forward @ rotation.T
    heading = np.where(norm(forward) > 0.5, direction(forward), np.nan)
    score = np.clip(boxes.score, 0, 1)
    kind = np.where(boxes.kind < len(Kind), boxes.kind, 0)
    observations = Observations(
        position[:, :2],
        variance,
        stated,
        velocity,
        covariance,
        heading,
        np.abs(boxes.size),
        position[:, 2],
        kind,
        score,
        boxes.uuid,
    )
    wanted = distance < MAX_RANGE
    if isinstance(parameters, CameraParameters):
        wanted &= score >= parameters.min_score
    return observations if wanted.all() else observations.take(wanted)


def _default_variance(sight: Floats, distance: Floats, parameters: Input) -> Floats:
    if isinstance(parameters, RadarParameters):
        along, across = parameters.range_noise**2, (RADAR_CROSS_FLOOR + parameters.angle_noise * distance) ** 2
        return pairs(along + across * sight[:, 1] ** 2, across * sight[:, 0] ** 2 + along * sight[:, 1] ** 2)
    if isinstance(parameters, CameraParameters):
        depth = (NOISE_FLOOR[0] + parameters.range_noise * distance) ** 2
        across = (NOISE_FLOOR[1] + parameters.angle_noise * distance) ** 2
        # x always gets the depth's noise: boxes given in base_link do not say where their camera looks.
        return pairs(depth, across + depth * sight[:, 1] ** 2)
    return np.full((len(distance), 2), TRACKER_NOISE**2)


def _stated(covariance: Floats, rotation: Floats) -> tuple[Floats, Mask]:
    """The sensor's covariances turned into the plane, and which of them are usable."""
    if not covariance.any():
        return np.zeros((len(covariance), 2, 2)), np.zeros(len(covariance), bool)
    finite = (np.abs(covariance) < MAX_VARIANCE).all((1, 2), keepdims=True)
    planar = rotation @ np.where(finite, covariance, 0) @ rotation.T
    determinant = planar[:, 0, 0] * planar[:, 1, 1] - planar[:, 0, 1] * planar[:, 1, 0]
    return planar, (planar[:, 0, 0] > 0) & (determinant > 1e-12)


def _velocities(
    boxes: Boxes, position: Floats, sight: Floats, view: Viewpoint, parameters: Input
) -> tuple[Floats, Floats]:
    known = ~(np.isnan(boxes.velocity[:, 0]) | np.isnan(boxes.velocity[:, 1]))
    covariance = np.zeros((len(known), 2, 2))
    covariance[:, 0, 0] = covariance[:, 1, 1] = np.where(known, TRACKER_SPEED_NOISE**2, UNMEASURED)
    if not known.any():
        return np.zeros_like(position), covariance
    rotation = view.sensor.rotation[:2]
    velocity = np.where(np.isnan(boxes.velocity), 0, boxes.velocity) @ rotation.T
    if isinstance(parameters, RadarParameters):
        covariance[known] = _radar_covariance(boxes.velocity[:, 1] == 0, velocity, sight, view.axis, parameters)[known]
        if parameters.velocities == "relative":
            motion, lever = view.motion, position - view.ego.translation[:2]
            own = view.ego.rotation[:2, :2] @ (motion.vx, motion.vy)
            velocity += own + motion.yaw_rate * pairs(-lever[:, 1], lever[:, 0])
    given, stated = _stated(boxes.velocity_covariance, rotation)
    covariance[stated & known] = given[stated & known]
    return velocity, covariance


def _radar_covariance(
    axial: Mask, velocity: Floats, sight: Floats, axis: Floats, parameters: RadarParameters
) -> Floats:
    """Radars measure one component well. Many give no other: they send zero sideways, or the Doppler speed alone."""
    sideways = velocity[:, 1] * sight[:, 0] - velocity[:, 0] * sight[:, 1]
    across = np.where(axial | (np.abs(sideways) < 1e-3), UNMEASURED, RADAR_CROSS_SPEED_NOISE**2)
    # An axial speed may be the Doppler speed under another name, which differs off the axis.
    along = parameters.speed_noise**2 + axial * (norm(velocity) * (1 - sight @ axis)) ** 2
    unit = np.where(axial[:, None], axis, sight)
    projection = unit[:, :, None] * unit[:, None, :]
    covariance: Floats = (along - across)[:, None, None] * projection + across[:, None, None] * np.eye(2)
    return covariance
