"""Routes through a map: every way on from the lanes under a vehicle, and a change to the lanes beside it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene
from trajectory_prediction.maps.lane_map import BRIDGE_HEIGHT, COURSE_LENGTH, Course, LaneMap
from trajectory_prediction.plane import Points, tangents
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.road_routes import lane_lines
from trajectory_prediction.vehicles.routes import STATIONS, Routes, station_step
from trajectory_prediction.vehicles.stops import halt_distances

MAP_ROUTES = 6
CANDIDATES = 12  # before those that coincide are dropped
MATCH_RADIUS = 3.0  # m from a lane's centre; further out a vehicle is off the map
MATCH_ANGLE = np.radians(50)
ANGLE_COST = 4.0  # m of offset that one radian of misalignment counts as
RIVAL_COST = 1.5  # m; lanes that fit this much worse than the best still give routes
OTHER_LEVEL_COST = 5.0  # m, for a lane above or beneath the vehicle
SAME_ROUTE = 1.5  # m; routes that never part by more are one
JUNCTION_SIGHT = 60  # m
JUNCTION_SIZE = 40  # m
NO_JUNCTION = 100.0  # m, given as the distance to a junction that is out of sight


@dataclass(frozen=True, eq=False)
class Ahead(Table):
    """What the map knows along each of N x R routes, as distances from the vehicle's centre."""

    junction: Floats  # to the first lane that crosses it, or NO_JUNCTION
    exit: Floats  # to the last one of that junction
    halt: Floats  # to where its centre must stop; infinite if nowhere


class _Candidate(NamedTuple):
    course: Course
    point: int  # the map's point abreast of the vehicle
    change: int


def map_routes(lane_map: LaneMap, scene: Scene, movers: Movers) -> tuple[Movers, Routes, Ahead] | None:
    """For those of the vehicles that are on the map, if any are."""
    turn, origin = np.exp(1j * scene.map_pose[2]), complex(*scene.map_pose[:2])
    places = movers.position * turn + origin
    matches = _matches(lane_map, places, movers.course * turn, scene.users.z[movers.row] + scene.map_pose[3])
    on_map = np.array([bool(points) for points in matches])
    if not on_map.any():
        return None
    movers, places, matches = movers.take(on_map), places[on_map], [points for points in matches if points]
    sides = scene.neighbour_side[movers.row]
    listed = [_candidates(lane_map, *vehicle) for vehicle in zip(matches, places.tolist(), sides.tolist(), strict=True)]

    flat = [candidate for candidates in listed for candidate in candidates]
    counts = np.array([len(candidates) for candidates in listed])
    owner, point = np.repeat(np.arange(len(listed)), counts), np.array([candidate.point for candidate in flat])
    start = np.maximum(lane_map.along[point] + _seen_from(lane_map, point, places[owner]).real, 0)
    step = np.minimum(station_step(movers.speed), (COURSE_LENGTH - 4) / (STATIONS - 1))
    lines = (_sample(flat, start, step[owner]) - origin) * turn.conjugate()

    slots, valid = _distinct(lines, counts, MAP_ROUTES - (sides != 0))
    centre, change = lines[slots].astype(np.complex64), np.array([candidate.change for candidate in flat])[slots]
    junction, exit_ = _junctions(flat, start)
    halt = halt_distances(scene, movers.take(owner), [candidate.course.stops for candidate in flat], start)
    ahead = Ahead(junction[slots], exit_[slots], halt[slots])

    # The way into our lane follows the scene's lanes, so that it is the one that the cut-in stage warns of.
    cut_in = (sides != 0)[:, None] & (np.arange(MAP_ROUTES) == MAP_ROUTES - 1)
    if cut_in.any():
        along = scene.lane_position[0][movers.row]
        way = np.where((movers.course * np.exp(-1j * scene.road.heading(along))).real < 0, -1, 1)
        centre[cut_in] = lane_lines(scene.road, along, np.zeros((len(along), 1)), way * step)[sides != 0, 0]
        change[cut_in] = (-sides * way)[sides != 0]
        for values in (ahead.junction, ahead.exit, ahead.halt):
            values[cut_in] = values[sides != 0, 0]
    offset = ((movers.position[:, None] - centre[..., 0]) * tangents(centre[..., :3])[..., 0].conj()).imag
    bend = np.array([lane_map.bend_behind(points[0]) for points in matches])
    return movers, Routes(valid | cut_in, centre, step, offset, change, cut_in, np.zeros(len(step), bool), bend), ahead


def _seen_from(lane_map: LaneMap, point: Ints, place: Points) -> Points:
    """Ahead of a map's point, and to its left."""
    return (place - lane_map.points[point]) * lane_map.directions[point].conj()


def _matches(lane_map: LaneMap, places: Points, courses: Points, heights: Floats) -> list[list[int]]:
    """For each vehicle, the point abreast of it on each lanelet that it may be following, best first."""
    points, near = lane_map.nearest(places, 40, MATCH_RADIUS + 0.5)
    relative = _seen_from(lane_map, points, places[:, None])
    angle = np.abs(np.angle(courses[:, None] * lane_map.directions[points].conj()))
    cost = np.abs(relative.imag) + ANGLE_COST * angle
    cost += OTHER_LEVEL_COST * (np.abs(lane_map.heights[points] - heights[:, None]) > BRIDGE_HEIGHT)
    fits = near & (np.abs(relative.real) < 0.8) & (np.abs(relative.imag) < MATCH_RADIUS) & (angle < MATCH_ANGLE)
    cost[~fits] = np.inf
    rows, columns = np.nonzero(fits & (cost <= cost.min(1, keepdims=True) + RIVAL_COST))
    order = cost[rows, columns].argsort()
    rows, found = rows[order], points[rows, columns][order]
    matches: list[dict[int, int]] = [{} for _ in places]
    for row, lanelet, point in zip(rows.tolist(), lane_map.lanelet[found].tolist(), found.tolist(), strict=True):
        matches[row].setdefault(lanelet, point)
    return [list(by_lanelet.values()) for by_lanelet in matches]


def _candidates(lane_map: LaneMap, points: list[int], place: complex, neighbour_side: int) -> list[_Candidate]:
    """Each lanelet's straightest course first, then its turns, so that a cut-off list is still varied."""
    lanelets = lane_map.lanelet[points].tolist()
    beside = {other: side for side, other in lane_map.beside[lanelets[0]]}
    starts = [(lanelet, point, 0) for lanelet, point in zip(lanelets, points, strict=True) if lanelet not in beside]
    starts += [
        (other, lane_map.nearest_on(other, place), side) for other, side in beside.items() if side != -neighbour_side
    ]
    ranked = [
        (rank * 2 + 5 * abs(change), order, _Candidate(course, point, change))
        for order, (lanelet, point, change) in enumerate(starts)
        for rank, course in enumerate(lane_map.courses(lanelet)[: 2 if change else None])
    ]
    return [candidate for _, _, candidate in sorted(ranked, key=lambda item: item[:2])[:CANDIDATES]]


def _sample(flat: list[_Candidate], start: Floats, step: Floats) -> Points:
    first = start.astype(int)
    stations = (start - first)[:, None] + step[:, None] * np.arange(STATIONS)
    before = stations.astype(int)
    width = int(before.max()) + 2
    windows = np.array([c.course.points[at : at + width] for c, at in zip(flat, first.tolist(), strict=True)])
    each = np.arange(len(flat))[:, None]
    lines: Points = windows[each, before] + (stations - before) * (windows[each, before + 1] - windows[each, before])
    return lines


def _distinct(lines: Points, counts: Ints, limit: Ints) -> tuple[Ints, Mask]:
    """N x MAP_ROUTES rows of `lines`, which holds `counts` for each vehicle, and which are in use."""
    rank = np.arange(CANDIDATES)
    listed = rank < counts[:, None]
    rows = (np.cumsum(counts) - counts)[:, None] + rank * listed
    marks = lines[:, [STATIONS // 4, STATIONS // 2, STATIONS * 4 // 5]].astype(np.complex64)[rows]
    same = (np.abs(marks[:, :, None] - marks[:, None]) < SAME_ROUTE).all(-1)
    kept = listed & ~(same & (rank < rank[:, None])).any(2)
    order = np.argsort(~kept, axis=1, kind="stable")[:, :MAP_ROUTES]
    valid = np.take_along_axis(kept, order, 1) & (np.arange(MAP_ROUTES) < limit[:, None])
    return np.take_along_axis(rows, order, 1), valid


def _junctions(flat: list[_Candidate], start: Floats) -> tuple[Floats, Floats]:
    metres = np.arange(JUNCTION_SIGHT + JUNCTION_SIZE)
    firsts = start.astype(int).tolist()
    crossed = np.array([c.course.in_junction[at : at + len(metres)] for c, at in zip(flat, firsts, strict=True)])
    entry = np.where(crossed[:, :JUNCTION_SIGHT].any(1), crossed.argmax(1), NO_JUNCTION)
    return entry, np.maximum(((crossed & (metres < entry[:, None] + JUNCTION_SIZE)) * metres).max(1), entry)
