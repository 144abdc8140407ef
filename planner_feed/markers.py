"""Draws a forecast for RViz and Foxglove. Each namespace can be switched off there on its own."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.codecs.autoware import centre_height
from roadcast_core.codecs.markers import Marker, Shape
from roadcast_core.geometry import pairs, rotate
from roadcast_core.predictions import Forecast, Level
from roadcast_core.scene import Scene, Status

# RGBA
CALM, PERSON, EGO = (0.45, 0.68, 1.0, 1.0), (0.72, 0.6, 1.0, 1.0), (0.95, 0.97, 1.0, 1.0)
LEVEL_COLOURS = ((0.25, 0.8, 0.6, 1.0), (1.0, 0.72, 0.2, 1.0), (1.0, 0.3, 0.35, 1.0))

LEAST_DRAWN_PROBABILITY = 0.05
LEAST_LABELLED_PROBABILITY = 0.2
ELLIPSE_POINTS = [2, 6]  # of a path: 1 s and 3 s ahead
EGO_HEIGHT = 1.5  # m
LANE_STATIONS = np.arange(-20.0, 101.0, 5.0)  # m

_CORNERS = np.array([(x, y, z) for z in (-0.5, 0.5) for x, y in ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))])
_EDGES = _CORNERS[[0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7]]
_CIRCLE = np.linspace(0, 2 * np.pi, 13)


def draw(forecast: Forecast) -> list[Marker]:
    scene, users, paths = forecast.scene, forecast.scene.users, forecast.trajectories.paths
    colours = _colours(forecast)
    centres = np.c_[users.position, centre_height(users.z, users.size)]
    rows, modes = np.nonzero(paths.probabilities >= LEAST_DRAWN_PROBABILITY)
    path_colours = _faded(colours[rows], 0.25 + 0.75 * paths.probabilities[rows, modes])
    ellipses = _ellipses(paths.points[:, 0, ELLIPSE_POINTS], paths.spread[:, 0, ELLIPSE_POINTS])
    lines = [
        _lanes(scene),
        _ego(scene),
        _lines("boxes", 0.08, _boxes(centres, users.size, users.heading), colours),
        _lines("paths", 0.15, _on_the_ground(paths.points[rows, modes]), path_colours),
        _lines("uncertainty", 0.04, _on_the_ground(ellipses), _faded(colours, 0.5)),
    ]
    return [marker for marker in lines if len(marker.points)] + _labels(forecast, centres, colours)


def _colours(forecast: Forecast) -> Floats:
    """Each road user in the colour of the worst that is said of it."""
    users, risks = forecast.scene.users, forecast.risks
    level = np.maximum.reduce(
        [
            risks.pedestrians.level * risks.pedestrians.valid,
            forecast.cut_ins.warning * Level.MEDIUM,
            np.isin(users.id, risks.scene.object_ids[:1]) * risks.scene.level,
        ]
    )
    calm = np.where(users.is_vulnerable[:, None], PERSON, CALM)
    return np.where(level[:, None] > Level.LOW, np.array(LEVEL_COLOURS)[level], calm)


def _faded(colours: Floats, opacity: Floats | float) -> Floats:
    return np.c_[colours[:, :3], colours[:, 3] * opacity]  # type: ignore[no-any-return]


def _lines(namespace: str, width: float, ends: Floats, colours: Floats) -> Marker:
    """`ends` holds the ends of line segments in pairs, with a first axis that matches `colours`."""
    each = int(np.prod(ends.shape[1:-1]))
    return Marker(namespace, Shape.LINE_LIST, width, points=ends.reshape(-1, 3), colours=colours.repeat(each, axis=0))


def _on_the_ground(polylines: Floats) -> Floats:
    """Polylines of (x, y) along the last axis but one, as pairs of (x, y, 0)."""
    ends = polylines.repeat(2, axis=-2)[..., 1:-1, :]
    return np.concatenate([ends, np.zeros_like(ends[..., :1])], axis=-1)


def _boxes(centres: Floats, sizes: Floats, headings: Floats) -> Floats:
    ends = _EDGES * sizes[:, None]
    ends[..., :2] = rotate(ends[..., :2], headings[:, None])
    boxes: Floats = ends + centres[:, None]
    return boxes


def _ellipses(centres: Floats, spread: Floats) -> Floats:
    """The one-sigma outlines."""
    sigma_x, sigma_y, rho = (spread[..., i, None] for i in range(3))
    across = rho * np.cos(_CIRCLE) + np.sqrt(np.maximum(1 - rho**2, 0)) * np.sin(_CIRCLE)
    return centres[..., None, :] + pairs(sigma_x * np.cos(_CIRCLE), sigma_y * across)


def _lanes(scene: Scene) -> Marker:
    road = scene.road
    lines = road.from_lane(LANE_STATIONS, road.lines[:, None])
    return _lines("lanes", 0.1, _on_the_ground(lines), _faded(np.array([EGO] * 4), np.where(road.measured, 0.7, 0.2)))


def _ego(scene: Scene) -> Marker:
    ego = scene.ego
    centre = np.array([[(ego.front - ego.rear) / 2, 0, EGO_HEIGHT / 2]])
    box = _boxes(centre, np.array([[ego.front + ego.rear, ego.width, EGO_HEIGHT]]), np.zeros(1))
    return _lines("ego", 0.1, box, np.array([EGO]))


def _labels(forecast: Forecast, centres: Floats, colours: Floats) -> list[Marker]:
    """Text breaks lines in place of spaces, which RViz draws far too wide."""
    cut_ins, people, level = forecast.cut_ins, forecast.risks.pedestrians, Level(forecast.risks.scene.level)
    texts = [
        ("intent", row, f"{'CUT-IN' if cut_ins.warning[row] else 'cut-in'}\n{cut_ins.probability[row]:.0%}")
        for row in np.flatnonzero(cut_ins.warning | (cut_ins.probability >= LEAST_LABELLED_PROBABILITY))
    ]
    texts += [("risk", row, Level(people.level[row]).name) for row in np.flatnonzero(people.valid * people.level)]
    above = centres + np.array([0, 0, 2.5])
    labels = [Marker(name, Shape.TEXT, 0.9, tuple(colours[row]), tuple(above[row]), text) for name, row, text in texts]
    banner = f"risk:{level.name}" + ("" if forecast.status == Status.OK else f"\n{Status(forecast.status).name}")
    return [*labels, Marker("risk", Shape.TEXT, 1.0, LEVEL_COLOURS[level], (0.0, 0.0, 4.0), banner)]
