"""Seeded motorways and junctions, each with its own shape, speed limit and load."""

from itertools import permutations
from typing import Literal, get_args

import numpy as np

from drive_logs.sumo.simulation import Network, simulate
from drive_logs.traffic import Traffic
from roadcast_core.geometry import pairs

Shape = Literal["tee", "cross", "five-way", "roundabout"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
ARMS = {"tee": 3, "cross": 4, "five-way": 5, "roundabout": 4}
ARM_LENGTH = 150.0  # m
LANE_END, ROAD_END = 700.0, 1000.0  # m along the motorway


def motorway(seed: int, duration: float = 60.0) -> Traffic:
    """A straight road along x with three or four lanes, of which the rightmost ends at `LANE_END`."""
    rng = np.random.default_rng(seed)
    lanes, width, speed = int(rng.integers(3, 5)), round(rng.uniform(3.3, 3.8), 2), rng.uniform(16, 37)
    nodes: list[dict[str, object]] = [{"id": n, "x": x, "y": 0} for n, x in enumerate((0, LANE_END, ROAD_END))]
    edges = [_edge("wide", 0, 1, lanes, speed), _edge("narrow", 1, 2, lanes - 1, speed)]
    flow = _flow("wide", "narrow", (lanes - 1) * rng.uniform(0.2, 0.55))
    reach = np.array([-300, ROAD_END + 300])
    lines = tuple(pairs(reach, -width * line) for line in range(lanes + 1))
    network = Network(nodes, edges, [flow], width, lane_lines=lines)
    return simulate(f"sumo/motorway/{seed}", network, rng, ROAD_END / speed, duration)


def junction(shape: Shape, seed: int, duration: float = 60.0) -> Traffic:
    """Centred on the origin. Half of those that are not roundabouts have traffic lights."""
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    arms, speed, is_ring = ARMS[shape], rng.uniform(9, 17), shape == "roundabout"
    angles = (np.arange(arms) + rng.uniform(-0.15, 0.15, arms)) * 2 * np.pi / max(arms, 4) + rng.uniform(0, 2 * np.pi)
    nodes = [_node(f"end{arm}", ARM_LENGTH, angle) for arm, angle in enumerate(angles)]
    edges = []
    if is_ring:
        radius = rng.uniform(12, 24)
        nodes += [_node(f"hub{arm}", radius, angle) for arm, angle in enumerate(angles)]
        for arm, (start, end) in enumerate(zip(angles, np.append(angles[1:], angles[0] + 2 * np.pi), strict=True)):
            arc = " ".join(f"{radius * np.cos(a):.2f},{radius * np.sin(a):.2f}" for a in np.linspace(start, end, 12))
            ring = _edge(f"ring{arm}", f"hub{arm}", f"hub{(arm + 1) % arms}", 1, np.sqrt(2.5 * radius))
            edges.append({**ring, "shape": arc})
    else:
        control = "traffic_light" if rng.random() < 0.5 else "priority"
        nodes.append({**_node("hub", 0, 0), "type": control, "radius": rng.uniform(5, 16)})
    lanes = np.ones(2, int) if is_ring else rng.integers(1, 4, 2)
    for arm in range(arms):
        hub, count = f"hub{arm}" if is_ring else "hub", int(lanes[arm % 2])
        edges += [_edge(f"in{arm}", f"end{arm}", hub, count, speed), _edge(f"out{arm}", hub, f"end{arm}", count, speed)]
    flows = []
    for start, end in permutations(range(arms), 2):
        straight_on = np.cos(angles[start] - angles[end]) < -0.75
        rate = rng.uniform(0.04, 0.13) * (1 if straight_on else 0.4) * lanes[start % 2] * 3 / arms
        flows.append(_flow(f"in{start}", f"out{end}", rate))
    options = f"--junctions.limit-turn-speed {rng.uniform(2.5, 4.5):.1f}", "--tls.cycle.time 50"
    network = Network(nodes, edges, flows, round(rng.uniform(3.0, 3.6), 2), options)
    return simulate(f"sumo/{shape}/{seed}", network, rng, rng.uniform(15, 40), duration)


def _node(name: str, distance: float, angle: float) -> dict[str, object]:
    return {"id": name, "x": distance * np.cos(angle), "y": distance * np.sin(angle)}


def _edge(name: str, start: object, end: object, lanes: int, speed: float) -> dict[str, object]:
    return {"id": name, "from": start, "to": end, "numLanes": lanes, "speed": speed}


def _flow(start: str, end: str, per_second: float) -> dict[str, object]:
    return {"from": start, "to": end, "period": f"exp({per_second})", "departLane": "free", "departSpeed": "max"}
