"""The road from the camera's lane lines, carried through misses by ego motion."""

import numpy as np

from roadcast_core.arrays import Floats, Mask
from roadcast_core.geometry import from_arc, from_frame, pairs, to_arc
from roadcast_core.measurements import LaneLines
from roadcast_core.parameters.inputs import LaneParameters
from roadcast_core.road import LINE_INDICES, STATIONS, Road
from roadcast_core.timebase import SECOND
from scene_fusion.ego_motion import EgoState
from scene_fusion.mountings import Placement
from scene_fusion.rejected import ABSURD, Rejected

HELD = SECOND  # without lines, before the corridor takes over
WIDTHS = (2.0, 5.5)  # m, of what can be a lane
MIN_RANGE, MAX_RANGE = 3.0, 150.0  # m
MAX_COEFFICIENTS = (22.0, 1.5, 0.5, 0.1)
MAX_CURVATURE = 0.1  # 1/m
MAX_TURN = 2.5  # rad; further round an arc, lane coordinates stop being unique
SAME_LANE = 0.7  # m within which a new centre is the old one measured again
NEW_SHARE = 0.6  # of a new measurement in the estimate
LINES_OUT = np.array([1.5, 0.5, -0.5, -1.5])  # lane widths from the centre to each of LINE_INDICES
SAMPLES = np.linspace(0, 1, 13)
HERE = int(np.flatnonzero(STATIONS == 0)[0])


class LaneTracker:
    def __init__(self, parameters: LaneParameters) -> None:
        self._parameters = parameters
        self._width = parameters.default_width
        self._last: tuple[int, EgoState, Road] | None = None

    def add(self, stamp: int, lines: LaneLines, mounting: Placement, ego: EgoState) -> None:
        numbers = np.c_[lines.coefficients, lines.range, lines.confidence]
        sane = np.isfinite(numbers).all(1) & (np.abs(lines.coefficients) < MAX_COEFFICIENTS).all(1)
        usable = sane & (lines.confidence >= self._parameters.min_confidence) & (lines.range >= MIN_RANGE)
        best = {int(lines.index[row]): row for row in np.argsort(lines.confidence) if usable[row]}
        slots = [slot for slot, index in enumerate(LINE_INDICES) if index in best]
        if slots:
            road = self._fit(numbers[[best[LINE_INDICES[slot]] for slot in slots]], slots, mounting)
            if road is not None:
                self._last = stamp, ego, self._blended(road, stamp, ego)
        if not sane.all():
            raise Rejected(ABSURD)

    def road(self, stamp: int, ego: EgoState, own_curvature: float) -> Road:
        if self._last is None or stamp - self._last[0] > HELD:
            return Road.corridor(own_curvature, self._width)
        _, then, road = self._last
        return Road(road.curvature, _moved(road, then, ego, road.curvature), road.lines, road.measured)

    def _blended(self, road: Road, stamp: int, ego: EgoState) -> Road:
        if self._last is None or stamp - self._last[0] > HELD:
            return road
        old = _moved(self._last[2], self._last[1], ego, road.curvature)
        if abs(old[HERE] - road.centre[HERE]) > SAME_LANE:
            return road
        return Road(road.curvature, old + NEW_SHARE * (road.centre - old), road.lines, road.measured)

    def _fit(self, numbers: Floats, slots: list[int], mounting: Placement) -> Road | None:
        c0, c1, c2, c3, reach, _ = numbers.T[..., None].astype(float)
        x = np.minimum(reach, MAX_RANGE) * SAMPLES
        points = pairs(x, c0 + x * (c1 + x * (c2 + x * c3))) @ mounting.rotation[:2, :2].T + mounting.translation[:2]
        bends = (2 * c2 + 3 * c3 * x[:, -1:]) / (1 + c1 * c1) ** 1.5
        curvature = min(max(float(bends.mean()), -MAX_CURVATURE), MAX_CURVATURE)
        offsets = np.zeros((4, len(STATIONS)))
        for slot, along, offset in zip(slots, *to_arc(points, curvature), strict=True):
            if not (np.diff(along) > 0).all():
                return None
            offsets[slot] = _extended(along, offset)
        measured = self._plausible(offsets[:, HERE], slots)
        if not measured.any():
            return None
        guides = measured & (np.abs(LINES_OUT) < 1) if measured[1:3].any() else measured
        centre = (offsets - self._width * LINES_OUT[:, None])[guides].mean(0)
        lines = np.where(measured, offsets[:, HERE] - centre[HERE], self._width * LINES_OUT)
        return Road(curvature, centre, lines, measured)

    def _plausible(self, here: Floats, slots: list[int]) -> Mask:
        """Which lines lie where their index says. Also learns the lane's width."""
        measured = np.zeros(4, bool)
        measured[slots] = True
        measured &= np.abs(here - self._width * LINES_OUT) < WIDTHS[1] * 0.6
        if measured[1] and measured[2]:
            if WIDTHS[0] <= here[1] - here[2] <= WIDTHS[1]:
                self._width = float(here[1] - here[2])
            else:
                measured[1 + int(abs(here[2] + self._width / 2) > abs(here[1] - self._width / 2))] = False
        inner = 1 if measured[1] else 2 if measured[2] else None
        if inner is not None:
            centre = here[inner] - self._width * LINES_OUT[inner]
            for outer, side in ((0, 1), (3, -1)):
                measured[outer] &= WIDTHS[0] <= side * (here[outer] - centre) - self._width / 2 <= WIDTHS[1]
        elif measured[0]:
            measured[3] = False
        return measured


def _extended(along: Floats, offset: Floats) -> Floats:
    """At every station, keeping the line's direction past both of its ends."""
    first, last = ((offset[b] - offset[a]) / (along[b] - along[a]) for a, b in ((0, 1), (-2, -1)))
    beyond = first * np.minimum(STATIONS - along[0], 0) + last * np.maximum(STATIONS - along[-1], 0)
    extended: Floats = np.interp(STATIONS, along, offset) + beyond
    return extended


def _moved(road: Road, then: EgoState, now: EgoState, curvature: float) -> Floats:
    """The road's centre as offsets from an arc in the present base_link."""
    if then[:3] == now[:3] and curvature == road.curvature:
        return road.centre
    unique = np.abs(STATIONS) * max(abs(curvature), abs(road.curvature)) < MAX_TURN
    centre = from_arc(STATIONS[unique], road.centre[unique], road.curvature)
    along, offset = to_arc(from_frame(centre, np.array(then.seen_from(now))), curvature)
    moved: Floats = np.interp(STATIONS, along, offset)
    return moved
