"""A map indexed for look-ups whose cost does not depend on its size. What lies ahead is worked out on first use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from trajectory_prediction.maps.lanelets import Crosswalk, Lanelet, distances_along, evenly_spaced, resampled
from trajectory_prediction.plane import Points, as_points, as_xy, tangents

COURSE_LENGTH = 300  # m past the end of a course's first lanelet
BRANCHING_LENGTH = 70.0  # m past it within which every branch is followed; later only the straightest
MAX_COURSES = 8  # from one lanelet
SMOOTHING = 5  # m, which rounds the corners of coarsely drawn lanes
CROSSING_DISTANCE = 1.2  # m between two centre lines that cross or merge
CROSSING_ANGLE = np.radians(25)
BEND_LENGTH = 10  # m behind a point over which its lane's curvature is taken
BRIDGE_HEIGHT = 3.5  # m between two levels of road
CACHED_LANELETS = 1024


@dataclass(frozen=True)
class Stop:
    """A place where a vehicle may have to halt."""

    distance: float  # m from the start of the lanelet or course
    signal: int | None = None  # only while this light shows red or amber
    crosswalk: complex | None = None  # only while someone is near this point; with neither, a stop sign


@dataclass(frozen=True, eq=False)
class Course:
    """One way on from the start of a lanelet, without a lane change. Where the map ends it runs straight on."""

    points: Points  # one for each metre
    in_junction: Mask  # for each point: another lane crosses here
    stops: tuple[Stop, ...]


class LaneMap:
    """Every lanelet's centre as points about 1 m apart. Lanelets are named by their place in the list."""

    def __init__(self, lanelets: Sequence[Lanelet], crosswalks: Sequence[Crosswalk] = ()) -> None:
        from scipy.spatial import KDTree  # slow to import, and only a map needs it

        number = {lanelet.id: index for index, lanelet in enumerate(lanelets)}
        self._lanelets = lanelets
        self._successors = [[number[later] for later in lanelet.successors if later in number] for lanelet in lanelets]
        self._predecessor = {later: index for index, following in enumerate(self._successors) for later in following}
        self.beside = [
            [(side, number[other]) for side, other in ((1, lanelet.left), (-1, lanelet.right)) if other in number]
            for lanelet in lanelets
        ]
        lines = [evenly_spaced(lanelet.centre) for lanelet in lanelets]
        self._lines = [as_points(line[:, :2]) for line in lines]
        self._first = np.cumsum([0] + [len(line) for line in lines])
        self.points: Points = np.concatenate(self._lines)
        self.directions: Points = np.concatenate([tangents(line) for line in self._lines])
        self.heights: Floats = np.concatenate([line[:, -1] * (1 if line.shape[1] > 2 else np.nan) for line in lines])
        self.lanelet: Ints = np.repeat(np.arange(len(lines)), np.diff(self._first))
        self.along: Floats = np.concatenate([distances_along(as_xy(line)) for line in self._lines])
        self._tree = KDTree(as_xy(self.points), balanced_tree=False)
        self._crosswalks: dict[int, list[Stop]] = {}
        for crosswalk in crosswalks:
            self._link(crosswalk)
        self.courses = lru_cache(CACHED_LANELETS)(self._courses)
        self._bends = lru_cache(CACHED_LANELETS)(self._find_bends)
        self._crossings = lru_cache(CACHED_LANELETS)(self._find_crossings)

    def nearest(self, places: Points, count: int, radius: float) -> tuple[Ints, Mask]:
        """For each place `count` point numbers, and which of them are within the radius."""
        distance, found = self._tree.query(as_xy(places), count, distance_upper_bound=radius)
        return np.minimum(found, len(self.points) - 1), np.isfinite(distance)

    def around(self, place: complex, radius: float) -> Ints:
        return np.array(self._tree.query_ball_point((place.real, place.imag), radius), int)

    def nearest_on(self, lanelet: int, place: complex) -> int:
        return int(self._first[lanelet] + np.abs(self._lines[lanelet] - place).argmin())

    def bend_behind(self, point: int) -> float:
        lanelet = int(self.lanelet[point])
        return float(self._bends(lanelet)[point - self._first[lanelet]])

    def _span(self, lanelet: int) -> slice:
        return slice(self._first[lanelet], self._first[lanelet + 1])

    def _find_bends(self, lanelet: int) -> Floats:
        own = directions = self.directions[self._span(lanelet)]
        earlier: int | None = lanelet
        while len(directions) < len(own) + BEND_LENGTH:
            earlier = self._predecessor.get(earlier) if earlier is not None else None
            before = directions[:1] if earlier is None else self.directions[self._span(earlier)][:-1]
            directions = np.concatenate([before, directions])
        curvature: Floats = np.angle(own * directions[-len(own) - BEND_LENGTH : -BEND_LENGTH].conj()) / BEND_LENGTH
        return curvature

    def _find_crossings(self, lanelet: int) -> Mask:
        span = self._span(lanelet)
        others, near = self.nearest(self.points[span], 8, CROSSING_DISTANCE)
        askew = np.abs((self.directions[others] * self.directions[span, None].conj()).imag) > np.sin(CROSSING_ANGLE)
        on_a_bridge = np.abs(self.heights[others] - self.heights[span, None]) > BRIDGE_HEIGHT
        crossed: Mask = (near & askew & ~on_a_bridge & (self.lanelet[others] != lanelet)).any(1)
        return crossed

    def _courses(self, lanelet: int) -> list[Course]:
        """Straightest first. The shortest chain grows next, so that the nearest forks get the few courses allowed."""
        chains, lengths = [[lanelet]], [0.0]  # m past the first lanelet
        while min(lengths) < COURSE_LENGTH:
            shortest = lengths.index(length := min(lengths))
            chain, following = chains[shortest], self._straightest_first(chains[shortest][-1])
            following = following[: 1 + (MAX_COURSES - len(chains)) * (length < BRANCHING_LENGTH)]
            place = slice(shortest, shortest + 1)
            chains[place] = [[*chain, later] for later in following] or [chain]
            lengths[place] = [length + max(self._length(later), 1) for later in following] or [np.inf]
        return [self._course(chain) for chain in chains]

    def _straightest_first(self, lanelet: int) -> list[int]:
        back = self.directions[self._first[lanelet + 1] - 1].conjugate()
        return sorted(self._successors[lanelet], key=lambda n: -(self.directions[self._first[n + 1] - 1] * back).real)

    def _length(self, lanelet: int) -> float:
        return float(self.along[self._first[lanelet + 1] - 1])

    def _course(self, chain: list[int]) -> Course:
        last = self._first[chain[-1] + 1] - 1
        beyond = self.points[last] + self.directions[last] * 2 * COURSE_LENGTH
        line = np.concatenate([*(self._lines[lanelet] for lanelet in chain), [beyond]])
        crossed = np.concatenate([*(self._crossings(lanelet) for lanelet in chain), [False]])
        along, stations = (
            distances_along(as_xy(line)),
            np.arange(int(self._length(chain[0])) + COURSE_LENGTH + SMOOTHING),
        )
        points = np.interp(stations, along, line)
        margin = SMOOTHING // 2
        points[margin:-margin] = np.convolve(points, np.ones(SMOOTHING) / SMOOTHING, "valid")
        starts = along[np.cumsum([0] + [len(self._lines[lanelet]) for lanelet in chain[:-1]])]
        stops = tuple(
            Stop(start + stop.distance, stop.signal, stop.crosswalk)
            for start, lanelet in zip(starts.tolist(), chain, strict=True)
            for stop in self._stops(lanelet)
        )
        return Course(points, (np.interp(stations, along, crossed) > 0.5) & (stations <= along[-2]), stops)

    def _stops(self, lanelet: int) -> Iterator[Stop]:
        yield from self._crosswalks.get(lanelet, ())
        for stop_line in self._lanelets[lanelet].stop_lines:
            apart = np.abs(self._lines[lanelet][:, None] - as_points(resampled(stop_line.line, 32))).min(1)
            yield Stop(float(self.along[self._first[lanelet] + apart.argmin()]), stop_line.signal)

    def _link(self, crosswalk: Crosswalk) -> None:
        """Gives each lanelet that the crosswalk crosses a stop at its near edge."""
        found, near = self.nearest(as_points(evenly_spaced(crosswalk.centre)), 8, CROSSING_DISTANCE)
        points = np.unique(found[near])
        for lanelet in np.unique(self.lanelet[points]).tolist():
            on_it = points[self.lanelet[points] == lanelet]
            distance, middle = float(self.along[on_it].mean()) - crosswalk.width / 2, complex(self.points[on_it].mean())
            self._crosswalks.setdefault(lanelet, []).append(Stop(distance, crosswalk=middle))
