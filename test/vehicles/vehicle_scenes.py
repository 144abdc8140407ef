"""Tracked scenes and a small Lanelet2 junction for the tests of vehicle paths."""

from dataclasses import replace
from itertools import count

import numpy as np

from drive_logs.sensors import CLEAN, sense
from roadcast_core.geometry import norm
from roadcast_core.parameters.loading import from_flat
from roadcast_core.timebase import PATH_STEP
from scene_fusion.fusion import track
from trajectory_prediction.predictor import TrajectoryPredictor

HALF = 1.8  # m, half a lane
STOP_LINE = 100.0  # x at which the junction begins
RADIUS = 12.0
SIGNAL = 9000
LOCALISED = replace(CLEAN, localised=True, lanes=False, view=(-50, 150, 80))


def predicted(drive, setup=CLEAN, edit=lambda scene: scene, last=1, **settings):
    """The last scenes of a drive, each with its trajectories. Settings are spelled with __ for the dot."""
    predictor = TrajectoryPredictor(from_flat({name.replace("__", "."): value for name, value in settings.items()}))
    scenes = [edit(scene) for scene in track(sense(drive, setup))][-last:]
    frames = [(scene, predictor.step(scene)) for scene in scenes]
    return frames[0] if last == 1 else frames


def likeliest(trajectories, row=0):
    return trajectories.paths.points[row, trajectories.paths.probabilities[row].argmax()]


def published(trajectories, row=0):
    return trajectories.paths.points[row, trajectories.paths.probabilities[row] > 0]


def speeds(points):
    return norm(np.diff(points, axis=-2)) / PATH_STEP


def junction_osm(rule=None, crosswalk=False, node=None):
    """Two lanes along x, at y = 0 and 3.6. At STOP_LINE a road crosses, into which the right lane may turn."""
    ids, nodes, parts = count(1), {}, []
    node = node or (lambda x, y: f'lat="" lon=""><tag k="local_x" v="{x}"/><tag k="local_y" v="{y}"/>')

    def tagged(**tags):
        return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())

    def way(points, **tags):
        points = [(round(float(x), 3), round(float(y), 3)) for x, y in points]
        refs = "".join(f'<nd ref="{nodes.setdefault(point, next(ids))}"/>' for point in points)
        parts.append(f'<way id="{(number := next(ids))}">{refs}{tagged(**tags)}</way>')
        return number

    def lanelet(left, right, ruled=False, subtype="road"):
        members = f'<member type="way" role="left" ref="{left}"/><member type="way" role="right" ref="{right}"/>'
        if ruled and rule:
            members += f'<member type="relation" role="regulatory_element" ref="{SIGNAL}"/>'
        parts.append(f'<relation id="{next(ids)}">{members}{tagged(type="lanelet", subtype=subtype)}</relation>')

    for start, end in ((-50, STOP_LINE), (STOP_LINE, 300)):
        bounds = [way([(start, y), (end, y)]) for y in (3 * HALF, HALF, -HALF)]
        lanelet(bounds[0], bounds[1], end == STOP_LINE)
        lanelet(bounds[1], bounds[2], end == STOP_LINE)
    angle, sides = np.linspace(0, np.pi / 2, 12), (RADIUS + HALF, RADIUS - HALF)
    lanelet(*(way(np.c_[STOP_LINE + r * np.sin(angle), r * np.cos(angle) - RADIUS]) for r in sides))
    for start, end in ((60, -RADIUS), (-RADIUS, -150)):
        lanelet(*(way([(STOP_LINE + r, start), (STOP_LINE + r, end)]) for r in sides))
    if crosswalk:
        lanelet(*(way([(x, -4), (x, 8)]) for x in (STOP_LINE, STOP_LINE + 3)), subtype="crosswalk")
    if rule:
        line = way([(STOP_LINE, -HALF), (STOP_LINE, 3 * HALF)], type="stop_line")
        sign = way([(STOP_LINE, -3), (STOP_LINE, -3.5)], subtype="stop_sign" if rule == "traffic_sign" else "lamp")
        members = f'<member type="way" role="ref_line" ref="{line}"/><member type="way" role="refers" ref="{sign}"/>'
        parts.append(f'<relation id="{SIGNAL}">{members}{tagged(type="regulatory_element", subtype=rule)}</relation>')
    listed = [f'<node id="{number}" {node(x, y)}</node>' for (x, y), number in nodes.items()]
    return "\n".join(['<?xml version="1.0"?>', "<osm>", *listed, *parts, "</osm>"])
