"""Reads the lanes, stop lines and crosswalks of a Lanelet2 map."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm
from roadcast_core.parameters.vehicles import MapParameters
from trajectory_prediction.maps.lanelets import Crosswalk, Lanelet, StopLine, centre_between, distances_along
from trajectory_prediction.maps.osm import Item, OsmFile

DRIVEN = {"road", "lane", "highway", "play_street", "emergency_lane", "bus_lane", "exit"}
STOP_SIGNS = {"stop_sign", "de206", "usr1-1"}
MAX_LENGTH = 20_000.0  # m of one lanelet; more is a misplaced node
MAX_WIDTH = 100.0  # m

Ends = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class _Lane:
    """A lanelet in one direction of travel."""

    relation: Item
    left: Floats
    right: Floats
    centre: Floats

    def reversed(self) -> "_Lane":
        return _Lane(self.relation, self.right[::-1], self.left[::-1], self.centre[::-1])


def read_lanelet2(parameters: MapParameters) -> tuple[list[Lanelet], list[Crosswalk]]:
    """Lanelets are numbered afresh, as a two-way one becomes two. They are linked where their bounds' ends meet."""
    osm = OsmFile(parameters)
    lanes, crosswalks = [], []
    for relation in osm.relations.values():
        if relation.tags.get("type") != "lanelet":
            continue
        if relation.tags.get("subtype") == "crosswalk":
            walk = _lane(osm, relation)
            crosswalks.append(Crosswalk(walk.centre[:, :2], float(norm(walk.left[0] - walk.right[0]))))
        elif _is_driven(relation.tags):
            lanes.append(_lane(osm, relation))
            if relation.tags.get("one_way:vehicle", relation.tags.get("one_way")) in ("no", "false", "0"):
                lanes.append(lanes[-1].reversed())
    if not lanes:
        raise osm.fault("it has no lanelet for vehicles (a relation with type=lanelet)")

    starting = defaultdict(list)
    for number, lane in enumerate(lanes):
        starting[_ends(lane.left[0], lane.right[0])].append(number)
    by_left = {_bound(lane.left): number for number, lane in enumerate(lanes)}
    by_right = {_bound(lane.right): number for number, lane in enumerate(lanes)}
    lanelets = [
        Lanelet(
            number,
            lane.centre,
            successors=tuple(starting.get(_ends(lane.left[-1], lane.right[-1]), ())),
            left=by_right.get(_bound(lane.left)),
            right=by_left.get(_bound(lane.right)),
            stop_lines=tuple(_stop_lines(osm, lane)),
        )
        for number, lane in enumerate(lanes)
    ]
    return lanelets, crosswalks


def _is_driven(tags: dict[str, str]) -> bool:
    """Naming any participant overrides the subtype."""
    participants = {key: value for key, value in tags.items() if key.startswith("participant:")}
    if participants:
        return any(key.startswith("participant:vehicle") and value == "yes" for key, value in participants.items())
    return tags.get("subtype", "road") in DRIVEN


def _lane(osm: OsmFile, relation: Item) -> _Lane:
    """A way may be stored in either direction: traffic runs so that the left bound is on its left."""
    for role in ("left", "right"):
        if len(relation.members.get(role, ())) != 1:
            raise osm.fault(f"{relation} needs exactly one {role} bound")
    left, right = (osm.line(relation.members[role][0], relation) for role in ("left", "right"))
    if not all(0 < distances_along(bound)[-1] < MAX_LENGTH for bound in (left, right)):
        raise osm.fault(f"a bound of {relation} has no length, or is over {MAX_LENGTH / 1000:.0f} km long")
    if norm(left[[0, -1]] - right[[0, -1]]).sum() > norm(left[[0, -1]] - right[[-1, 0]]).sum():
        right = right[::-1]
    if norm(left[[0, -1]] - right[[0, -1]]).max() > MAX_WIDTH:
        raise osm.fault(f"the bounds of {relation} are over {MAX_WIDTH:.0f} m apart")
    x, y = (np.concatenate([right, left[::-1]])[:, :2] - right[0, :2]).T
    if x[:-1] @ y[1:] < x[1:] @ y[:-1]:  # the outline runs clockwise
        left, right = left[::-1], right[::-1]
    centre = centre_between(left, right)
    if drawn := relation.members.get("centerline"):
        line = osm.line(drawn[0], relation)
        centre = line if norm(line[0] - centre[0]) <= norm(line[-1] - centre[0]) else line[::-1]
    return _Lane(relation, left, right, centre)


def _ends(*points: Floats) -> Ends:
    """Equal for points that are one node, or copies of it."""
    return tuple(round(value, 2) for point in points for value in point[:2].tolist())


def _bound(line: Floats) -> Ends:
    return _ends(line[0], line[1], line[-1])


def _stop_lines(osm: OsmFile, lane: _Lane) -> Iterator[StopLine]:
    for number in lane.relation.members.get("regulatory_element", ()):
        if (rule := osm.relations.get(number)) is None:
            raise osm.fault(f"{lane.relation} refers to regulatory element {number}, which is not in the file")
        subtype = rule.tags.get("subtype")
        signs = rule.members.get("refers", ()) if subtype == "traffic_sign" else ()
        is_stop_sign = any(osm.way(sign, rule).tags.get("subtype") in STOP_SIGNS for sign in signs)
        if subtype in ("traffic_light", "all_way_stop") or is_stop_sign:
            lines = [osm.line(way, rule)[:, :2] for way in rule.members.get("ref_line", ())]
            end = np.stack([lane.left[-1, :2], lane.right[-1, :2]])
            nearest = min(lines or [end], key=lambda line: norm(line.mean(0) - lane.centre[:, :2]).min())
            yield StopLine(nearest, rule.id if subtype == "traffic_light" else None)
