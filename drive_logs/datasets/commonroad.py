"""NGSIM scenes with their lanes, in CommonRoad's XML format 2018b."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from drive_logs.datasets.overhead import files
from drive_logs.traffic import Traffic
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.scene import Kind
from trajectory_prediction.maps.lanelets import Lanelet, centre_between

KINDS = {"truck": Kind.TRUCK, "bus": Kind.BUS, "motorcycle": Kind.MOTORCYCLE}


def freeway_scenes(data: Path) -> Iterator[Traffic]:
    """US-101. A vehicle appears in several scenes, and some in `ngsim.read_passages` too, under the same id."""
    for path in files(data, "ngsim_us101/scenes/*.xml"):
        yield read_scene(path, with_lane_lines=True)


def urban_scenes(data: Path) -> Iterator[Traffic]:
    """Lankershim and Peachtree, less the files that repeat an earlier one's traffic. Scenes still share vehicles."""
    seen = set()
    for path in files(data, "ngsim_urban/*.xml"):
        traffic = read_scene(path)
        if (content := (traffic.vehicle.tobytes(), len(traffic.t))) not in seen:
            seen.add(content)
            yield traffic


def read_scene(path: Path, *, with_lane_lines: bool = False) -> Traffic:
    try:
        root = ElementTree.parse(path).getroot()
        rows = np.concatenate([_rows(obstacle) for obstacle in root.iterfind("obstacle[role='dynamic']")])
        lanelets = tuple(_lanelet(element) for element in root.iterfind("lanelet"))
        lines = _lane_lines(root) if with_lane_lines else ()
        return Traffic.of_rows(path.stem, float(root.attrib["timeStepSize"]), rows, lanelets, lines)
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise RoadcastError(f"{path} is not a CommonRoad 2018b scene with moving vehicles: {error}.") from error


def _numbers(element: Element, query: str) -> Floats:
    return np.array([found.text for found in element.iterfind(query)], float)


def _line(lanelet: Element, side: str) -> Floats:
    return _numbers(lanelet, f"{side}Bound/point/*").reshape(-1, 2)


def _rows(obstacle: Element) -> Floats:
    frame, heading = _numbers(obstacle, ".//time/exact"), _numbers(obstacle, ".//orientation/exact")
    x, y = (_numbers(obstacle, f".//position/point/{axis}") for axis in "xy")
    length, width = (_numbers(obstacle, f"shape/rectangle/{name}") for name in ("length", "width"))
    kind = KINDS.get(obstacle.findtext("type", ""), Kind.CAR)
    return np.stack(np.broadcast_arrays(frame, int(obstacle.attrib["id"]), x, y, heading, kind, length, width), 1)


def _lanelet(element: Element) -> Lanelet:
    def beside(side: str) -> int | None:
        found = element.find(f"adjacent{side}[@drivingDir='same']")
        return None if found is None else int(found.attrib["ref"])

    centre = centre_between(_line(element, "left"), _line(element, "right"))
    successors = tuple(int(successor.attrib["ref"]) for successor in element.iterfind("successor"))
    return Lanelet(int(element.attrib["id"]), centre, successors, beside("Left"), beside("Right"))


def _lane_lines(root: Element) -> tuple[Floats, ...]:
    """The lines of the through lanes, from end to end. Ramps, which start apart from the others, are left out."""
    by_id = {element.attrib["id"]: element for element in root.iterfind("lanelet")}
    continuations = {successor.attrib["ref"] for successor in root.iterfind("lanelet/successor")}
    lines = []
    for number, first in by_id.items():
        is_leftmost, is_rightmost = first.find("adjacentLeft") is None, first.find("adjacentRight") is None
        if number in continuations or (is_leftmost and is_rightmost):
            continue
        chain = [first]
        while (successor := chain[-1].find("successor")) is not None and len(chain) < len(by_id):
            chain.append(by_id[successor.attrib["ref"]])
        for side in ("left", "right") if is_leftmost else ("right",):
            lines.append(np.concatenate([_line(first, side)[:1], *(_line(piece, side)[1:] for piece in chain)]))
    return tuple(lines)
