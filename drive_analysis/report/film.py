"""The frames that the page's player shows, packed so that a browser unpacks only the part that it is playing."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.published import PublishedForecast

SHOWN_STEP = 0.2  # s; the player moves smoothly between these
FRAMES_PER_REEL = 100
UNIT = 0.05  # m, and m/s
SHOWN_MODES = 3
LEAST_SHOWN_PROBABILITY = 0.08
ELLIPSE_POINTS = [2, 6]  # of the likeliest path: 1 s and 3 s ahead
STATIONS = np.arange(-60.0, 161.0, 20.0)  # m along the lane


class Film:
    """player.js reads what `_frame` writes."""

    def __init__(self) -> None:
        self.shown: list[int] = []  # each frame's number among all the forecasts
        self._reels: list[str] = []
        self._frames: list[dict[str, Any]] = []
        self._due = 0.0

    def offer(self, number: int, t: float, pose: Floats, forecast: PublishedForecast) -> None:
        if t < self._due:
            return
        self._due = t + SHOWN_STEP - 0.01
        if len(self._frames) == FRAMES_PER_REEL:
            self._reels.append(_packed(self._frames))
            self._frames = []
        self.shown.append(number)
        self._frames.append(_frame(pose, forecast))

    def reels(self) -> list[str]:
        return [*self._reels, _packed(self._frames)]


def _packed(frames: list[dict[str, Any]]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(frames, separators=(",", ":")).encode(), 5)).decode()


def _whole(values: Floats, unit: float = UNIT) -> Any:
    return np.rint(values / unit).astype(np.int64).tolist()


def _frame(pose: Floats, forecast: PublishedForecast) -> dict[str, Any]:
    """Lengths are in UNITs and in base_link; angles and probabilities are in hundredths, existence in tenths."""
    objects, road, ego = forecast.objects, forecast.road, forecast.ego
    drawn = objects.probabilities[:, :SHOWN_MODES] >= LEAST_SHOWN_PROBABILITY
    rows, modes = np.nonzero(drawn)
    # A path's changes of step are mostly 0 or 1, which packs far better than its points do.
    steps = np.diff(np.rint(objects.points[rows, modes] / UNIT), axis=1)
    changes = np.diff(steps, axis=1, prepend=0).reshape(len(rows), 2 * steps.shape[1])
    return {
        "pose": pose.round(4).tolist(),
        "body": [round(value, 2) for value in (ego.front, ego.rear, ego.width)],
        "centre": _whole(road.from_lane(STATIONS, 0.0)),
        "lines": _whole(road.lines),
        "measured": road.measured.tolist(),
        "driver": forecast.risk.object_ids[:1].tolist(),
        "id": objects.id.tolist(),
        "kind": objects.kind.tolist(),
        "existence": _whole(objects.existence, 0.1),
        "position": _whole(objects.position),
        "heading": _whole(objects.heading, 0.01),
        "size": _whole(objects.size[:, :2]),
        "cutIn": _whole(forecast.cut_ins.probability, 0.01),
        "warning": forecast.cut_ins.warning.astype(int).tolist(),
        "level": forecast.pedestrians.level.tolist(),
        "spread": _whole(objects.spread[:, 0, ELLIPSE_POINTS]),
        "pathOf": rows.tolist(),
        "pathProbability": _whole(objects.probabilities[rows, modes], 0.01),
        "path": _whole(changes, 1),
    }
