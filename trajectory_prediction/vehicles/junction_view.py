"""The exit model's inputs: twelve sectors about a vehicle's heading, and a picture of its surroundings."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.plane import Points, as_points
from trajectory_prediction.vehicles.map_routes import NO_JUNCTION, Ahead
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.routes import STATIONS, Routes

SECTORS = 12
EXIT_MARGIN = 12.0  # m past the last crossing lane at which a route has left the junction
PIXELS, PIXEL = 32, 2.0  # a side of the picture, and m for each
BEHIND = 14.0  # m of the picture that lie behind the vehicle
FULL = 127  # the brightest int8
TRAIL = np.arange(7, 48, 8)  # samples of history that are drawn
FADING = np.linspace(0.3 * FULL, FULL, len(TRAIL)).astype(np.int8)

RASTER_CHANNELS = ("lane_forward", "lane_leftward", "own_trail", "other_trails")
SECTOR_FEATURES = ("has_exit", "exit_x", "exit_y", "exit_cos", "exit_sin", "lane_offset", "changes_lane")
MOTION_FEATURES = ("speed", "acceleration", "lateral_acceleration", "junction_distance")
EXIT_FEATURES = (*RASTER_CHANNELS, *SECTOR_FEATURES, *MOTION_FEATURES)


@dataclass(frozen=True, eq=False)
class JunctionViews(Table):
    has_choice: Mask  # N: its routes leave by more than one sector; the picture is drawn only then
    sector: Ints  # N x R, counter-clockwise from 0, which is straight on
    sectors: Floats  # N x SECTORS x SECTOR_FEATURES
    motion: Floats  # N x MOTION_FEATURES
    raster: Ints  # N x RASTER_CHANNELS x PIXELS x PIXELS, int8, heading up

    def for_model(self) -> dict[str, Floats]:
        return {"raster": self.raster.astype(np.float32), "sectors": self.sectors, "motion": self.motion}


def junction_views(lane_map: LaneMap, scene: Scene, movers: Movers, routes: Routes, ahead: Ahead) -> JunctionViews:
    count, back = len(movers), movers.course.conj()
    at_junction = routes.valid & (ahead.junction < NO_JUNCTION)
    beyond = np.where(at_junction, ahead.exit, 0).max(1) + EXIT_MARGIN
    along = np.minimum(beyond, routes.step * (STATIONS - 1))[:, None] + np.zeros(routes.valid.shape)
    place, direction = routes.place(along, np.zeros(along.shape))
    place, direction = (place - movers.position[:, None]) * back[:, None], direction * back[:, None]
    sector = np.round(np.angle(place) * SECTORS / (2 * np.pi)).astype(int) % SECTORS

    described = np.stack(
        [routes.valid, place.real, place.imag, direction.real, direction.imag, routes.offset, routes.change != 0], -1
    )
    sectors = np.zeros((count, SECTORS, len(SECTOR_FEATURES)), np.float32)
    # Where routes share a sector, it gets the one whose lane is nearest.
    order = np.argsort(np.where(routes.valid, -np.abs(routes.offset), -np.inf), axis=1)
    for route in order.T:
        rows = np.flatnonzero(routes.valid[np.arange(count), route])
        sectors[rows, sector[rows, route[rows]]] = described[rows, route[rows]]

    acceleration = as_points(scene.users.acceleration[movers.row]) * back
    distance = np.where(routes.valid, ahead.junction, NO_JUNCTION).min(1)
    motion = np.column_stack([movers.speed, acceleration.real, acceleration.imag, distance]).astype(np.float32)
    has_choice = at_junction.any(1) & (sectors[..., 0].sum(1) > 1)
    raster = np.zeros((count, len(RASTER_CHANNELS), PIXELS, PIXELS), np.int8)
    if has_choice.any():
        raster[has_choice] = _draw(lane_map, scene, movers.take(has_choice))
    return JunctionViews(has_choice, sector, sectors, motion, raster)


def _draw(lane_map: LaneMap, scene: Scene, movers: Movers) -> Ints:
    """Lanes are coloured by their direction, so that opposite ones have opposite colours, and trails fade."""
    turn, origin = np.exp(1j * scene.map_pose[2]), complex(*scene.map_pose[:2])
    middles = movers.position + movers.course * (PIXELS * PIXEL / 2 - BEHIND)
    radius = float(np.abs(middles - middles.mean()).max()) + 0.71 * PIXELS * PIXEL
    near = lane_map.around(complex(middles.mean() * turn + origin), radius)
    near = np.sort(near[near % int(PIXEL) == 0])
    raster = np.zeros((len(movers), len(RASTER_CHANNELS), PIXELS * PIXELS), np.int8)

    viewer, drawn, pixel = _pixels((lane_map.points[near] - origin) * turn.conjugate(), movers)
    colour = lane_map.directions[near[drawn]] * (FULL * (turn * movers.course).conj())[viewer]
    raster[viewer, 0, pixel], raster[viewer, 1, pixel] = colour.real, colour.imag

    trails = as_points(scene.users.positions[:, TRAIL]).T
    viewer, drawn, pixel = _pixels(trails.ravel(), movers)
    age, user = np.divmod(drawn, trails.shape[1])
    raster[viewer, np.where(user == movers.row[viewer], 2, 3), pixel] = FADING[age]
    return raster.reshape(len(movers), -1, PIXELS, PIXELS)


def _pixels(points: Points, movers: Movers) -> tuple[Ints, Ints, Ints]:
    """Each pair of a vehicle and a point in its picture, and the pixel that the point falls on."""
    scale = (-movers.course.conj() / PIXEL).astype(np.complex64)
    corner = (PIXELS - BEHIND / PIXEL + 0.5j * PIXELS - movers.position * scale).astype(np.complex64)
    local = points.astype(np.complex64) * scale[:, None] + corner[:, None]
    viewer, drawn = np.nonzero((local.real >= 0) & (local.real < PIXELS) & (local.imag >= 0) & (local.imag < PIXELS))
    inside = local[viewer, drawn]
    return viewer, drawn, inside.real.astype(int) * PIXELS + inside.imag.astype(int)
