"""Builds a network, runs SUMO on it and reads back lanes and vehicles. Only files pass between the programs."""

import importlib.util
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from drive_logs.traffic import Traffic
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.scene import Kind
from trajectory_prediction.maps.lanelets import Lanelet

STEP = 0.1  # s
SUBLANE = 0.4  # m
DRIVER_TYPES = 24
TRUCK_SHARE = 0.08


@dataclass(frozen=True)
class Network:
    """Each node, edge and flow is the attributes of the SUMO element of that name."""

    nodes: Sequence[dict[str, object]]
    edges: Sequence[dict[str, object]]
    flows: Sequence[dict[str, object]]
    lane_width: float
    options: Sequence[str] = ()  # for netconvert
    lane_lines: tuple[Floats, ...] = ()


def simulate(name: str, network: Network, rng: np.random.Generator, warm_up: float, duration: float) -> Traffic:
    drivers = [_driver(number, rng) for number in range(DRIVER_TYPES)]
    fleet = Element("vTypeDistribution", id="drivers")
    fleet.extend(_elements("vType", drivers))
    flows = _elements(
        "flow", [{"id": n, "type": "drivers", "begin": 0, **flow} for n, flow in enumerate(network.flows)]
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _write(folder / "nodes.xml", "nodes", _elements("node", network.nodes))
        _write(folder / "edges.xml", "edges", _elements("edge", network.edges))
        _write(folder / "routes.xml", "routes", [fleet, *flows])
        _run(
            folder,
            "netconvert -n nodes.xml -e edges.xml -o net.xml --offset.disable-normalization --no-turnarounds "
            f"--default.lanewidth {network.lane_width} --junctions.internal-link-detail 16 {' '.join(network.options)}",
        )
        _run(
            folder,
            f"sumo -n net.xml -r routes.xml --step-length {STEP} --end {warm_up + duration} --precision 3 "
            f"--lateral-resolution {SUBLANE} --seed {rng.integers(2**31)} --no-step-log --collision.action none "
            f"--time-to-teleport -1 --max-depart-delay 5 --fcd-output fcd.xml --device.fcd.begin {warm_up} "
            "--fcd-output.attributes x,y,angle,type",
        )
        rows, lanelets = _rows(folder / "fcd.xml", drivers), _lanelets(folder / "net.xml")
    return Traffic.of_rows(name, STEP, rows, lanelets, network.lane_lines)


def _driver(number: int, rng: np.random.Generator) -> dict[str, object]:
    """The intelligent driver model, whose speed is smooth, with habits that differ from driver to driver."""
    truck = rng.random() < TRUCK_SHARE
    ranges = {
        "length": (9, 14) if truck else (3.9, 5.1),
        "width": (2.3, 2.5) if truck else (1.7, 1.95),
        "accel": (0.7, 1.2) if truck else (1.2, 2.6),
        "decel": (1.5, 3.0),
        "tau": (0.8, 1.6),
        "minGap": (1.5, 3.0),
        "maxSpeedLat": (0.6, 1.3),
        "lcAccelLat": (0.4, 1.0),
        "lcAssertive": (1.0, 3.0),
        "lcSpeedGain": (0.5, 3.0),
        "lcKeepRight": (0.0, 1.0),
        "lcStrategic": (0.1, 1.5),
        "lcSigma": (0.02, 0.12),
    }
    habits = {key: round(rng.uniform(*limits), 2) for key, limits in ranges.items()}
    return {"id": number, "vClass": "truck" if truck else "passenger", "carFollowModel": "IDM", **habits}


def _elements(tag: str, items: Sequence[dict[str, object]]) -> list[Element]:
    return [Element(tag, {key: str(value) for key, value in item.items()}) for item in items]


def _write(path: Path, tag: str, children: Sequence[Element]) -> None:
    root = Element(tag)
    root.extend(children)
    ElementTree.ElementTree(root).write(path)


def _run(folder: Path, command: str) -> None:
    package = importlib.util.find_spec("sumo")
    if package is None or package.origin is None:
        raise RoadcastError("Simulated traffic needs SUMO: pip install 'roadcast[train]'.")
    home, (program, *arguments) = Path(package.origin).parent, command.split()
    # Validation would look the schemas up on the web.
    arguments += ["--xml-validation", "never", "--no-warnings"]
    done = subprocess.run(
        [home / "bin" / program, *arguments], cwd=folder, env={"SUMO_HOME": str(home)}, capture_output=True, text=True
    )
    if done.returncode:
        raise RoadcastError(f"SUMO's {program} failed: {done.stderr.strip()}")


def _rows(path: Path, drivers: Sequence[dict[str, object]]) -> Floats:
    """SUMO reports the front bumper, and degrees clockwise from north."""
    numbers: dict[str, int] = {}
    records = []
    for _, step in ElementTree.iterparse(path):
        if step.tag == "timestep":
            frame = round(float(step.attrib["time"]) / STEP)
            for vehicle in step:
                state = (float(vehicle.attrib[key]) for key in ("x", "y", "angle"))
                driver = int(vehicle.attrib["type"].split("@")[0])
                records.append((frame, numbers.setdefault(vehicle.attrib["id"], len(numbers)), *state, driver))
            step.clear()
    frames, ids, x, y, angle, types = np.array(records).T
    bodies = [(Kind.TRUCK if d["vClass"] == "truck" else Kind.CAR, d["length"], d["width"]) for d in drivers]
    kind, length, width = np.array(bodies, float)[types.astype(int)].T
    heading = np.radians(90 - angle)
    x, y = x - length / 2 * np.cos(heading), y - length / 2 * np.sin(heading)
    return np.column_stack([frames, ids, x, y, heading, kind, length, width])


def _lanelets(path: Path) -> tuple[Lanelet, ...]:
    root = ElementTree.parse(path).getroot()
    number = {lane.attrib["id"]: index for index, lane in enumerate(root.iterfind("edge/lane"))}
    successors = defaultdict(list)
    for link in (connection.attrib for connection in root.iterfind("connection")):
        successors[f"{link['from']}_{link['fromLane']}"].append(
            number[link.get("via", f"{link['to']}_{link['toLane']}")]
        )
    lanelets = []
    for lane in root.iterfind("edge/lane"):
        name, index = lane.attrib["id"], int(lane.attrib["index"])
        centre = np.array([point.split(",")[:2] for point in lane.attrib["shape"].split()], float)
        left, right = (number.get(f"{name.rpartition('_')[0]}_{index + side}") for side in (1, -1))
        lanelets.append(Lanelet(number[name], centre, tuple(successors[name]), left, right))
    return tuple(lanelets)
