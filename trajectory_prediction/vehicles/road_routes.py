"""Routes without a map: the lanes that run beside the ego's, or else the vehicle's own motion."""

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.road import Road
from roadcast_core.scene import Scene
from trajectory_prediction.plane import Points, as_points
from trajectory_prediction.vehicles.movers import COURSE_SPEED, Movers
from trajectory_prediction.vehicles.routes import STATIONS, Routes, station_step

CHANGES = np.array([0, 1, -1])  # keep, left, right
SEEN_LANE_ANGLE = np.radians(25)  # a vehicle at a greater angle to the camera's lanes is not following them
ASSUMED_LANE_ANGLE = np.radians(10)  # the same where the lanes are only the ego's own path
ROAD_HALF_WIDTH = 20.0  # m
BEND_ACCELERATION = 5.0  # m/s^2; a vehicle that would need more is not on our bend
BEND_LENGTH = 20.0  # m
LEAST_RADIUS = 0.3  # of the ego's; lanes nearer the middle of its turn are taken to have this
TURN_SAMPLES = 15  # of history, over which a free vehicle's turn is measured
TURN_LENGTH = 15.0  # m in which such a turn dies away
MAX_CURVATURE = 0.2  # 1/m
TURN_ACCELERATION = 3.0  # m/s^2
COURSE_NOISE = 0.05  # rad of turn that is taken for noise


def road_routes(scene: Scene, movers: Movers) -> Routes:
    """Three each: its own lane and the next to its left and right, in its own direction of travel."""
    road, side = scene.road, scene.neighbour_side[movers.row]
    along, offset = (values[movers.row] for values in scene.lane_position)
    agreement = (movers.course * np.exp(-1j * road.heading(along))).real
    way = np.where(agreement < 0, -1, 1)
    limit = SEEN_LANE_ANGLE if road.measured.any() else ASSUMED_LANE_ANGLE
    too_fast = movers.speed**2 * abs(road.curvature) > BEND_ACCELERATION
    free = (np.abs(agreement) < np.cos(limit)) | (np.abs(offset) > ROAD_HALF_WIDTH) | too_fast

    own = _lane_number(road, offset)
    lanes = own[:, None] + way[:, None] * CHANGES
    cut_in = (lanes == 0) & (side[:, None] != 0) & (CHANGES != 0)
    valid = cut_in | (CHANGES == 0) | (~free[:, None] & ~_beyond_the_edge(road, lanes))
    step, centres = station_step(movers.speed), _lane_centre(road, lanes)
    centre = lane_lines(road, along, centres, way * step)
    offsets = way[:, None] * (offset[:, None] - centres)
    if free.any():
        centre[free, 0], offsets[free, 0] = _own_motion(scene, movers.take(free), step[free]), 0
    turn = road.heading(along) - road.heading(along - way * BEND_LENGTH)
    bend = ~free * turn / BEND_LENGTH / np.maximum(1 - road.curvature * offset, LEAST_RADIUS)
    return Routes(valid, centre, step, offsets, np.tile(CHANGES, (len(movers), 1)), cut_in, free, bend)


def lane_lines(road: Road, along: Floats, offsets: Floats, step: Floats) -> Points:
    """N x R lines parallel to the road at the given offsets, from `along` on; a negative step runs backwards."""
    stretch = 1 / np.maximum(1 - road.curvature * offsets, LEAST_RADIUS)
    stations = along[:, None, None] + (step[:, None] * stretch)[..., None] * np.arange(STATIONS)
    return as_points(road.from_lane(stations, offsets[..., None])).astype(np.complex64)


def _lane_number(road: Road, offset: Floats) -> Ints:
    """As `Road.lane_of`, carried on outwards in lanes as wide as the ego's."""
    beyond = np.maximum(offset - road.lines[0], 0) + np.minimum(offset - road.lines[3], 0)
    number: Ints = road.lane_of(offset) + (beyond / (road.lines[1] - road.lines[2])).astype(int)
    return number


def _lane_centre(road: Road, number: Ints) -> Floats:
    inner = np.clip(number, -1, 1)
    further = number - inner
    width, outer = road.lines[1] - road.lines[2], np.where(number > 0, road.lines[0], road.lines[3])
    inner_centre = ((road.lines[:-1] + road.lines[1:]) / 2)[1 - inner]
    return np.where(further == 0, inner_centre, outer + (further - np.sign(further) / 2) * width)


def _beyond_the_edge(road: Road, number: Ints) -> Mask:
    """Where the camera sees the next line out on one side but not the other, the road ends on that other side."""
    left, right = road.measured[0], road.measured[3]
    beyond: Mask = ((number > 0) & (right and not left)) | ((number < 0) & (left and not right))
    return beyond


def _own_motion(scene: Scene, movers: Movers, step: Floats) -> Points:
    """Its present turn, dying away."""
    users = scene.users
    earlier = as_points(users.velocities[movers.row, -1 - TURN_SAMPLES])
    travelled = np.abs(movers.position - as_points(users.positions[movers.row, -1 - TURN_SAMPLES]))
    turn = np.angle(movers.course * earlier.conj()) * (np.minimum(np.abs(earlier), movers.speed) > COURSE_SPEED)
    turn = turn * turn**2 / (turn**2 + COURSE_NOISE**2)
    limit = np.minimum(MAX_CURVATURE, TURN_ACCELERATION / (movers.speed**2 + 1))
    curvature = np.clip(turn / np.maximum(travelled, 1), -limit, limit)
    middles = step[:, None] * (np.arange(STATIONS - 1) + 0.5)
    angles = curvature[:, None] * TURN_LENGTH * (1 - np.exp(-middles / TURN_LENGTH))
    line = np.zeros((len(movers), STATIONS), complex)
    line[:, 1:] = np.cumsum(np.exp(1j * angles), 1) * (step * movers.course)[:, None]
    placed: Points = line + movers.position[:, None]
    return placed
