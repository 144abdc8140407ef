"""roadcast for notebooks and scripts: no ROS, and arrays in and out."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from drive_logs.bags.reader import open_bag
from roadcast_core.arrays import Floats
from roadcast_core.codecs.forecast import FORECAST_TYPE, decode_forecast, published
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import BASE_LINK, Arrival, Boxes, Detections, LaneLines, Twist
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import from_flat, load_parameters
from roadcast_core.predictions import Level, Priority
from roadcast_core.published import PublishedForecast
from roadcast_core.scene import Kind, Source, Status
from roadcast_core.timebase import NO_TIME, SECOND
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.pipeline import Pipeline
from roadcast_runtime.replay import Replay

if TYPE_CHECKING:
    import pandas as pd

Settings = Mapping[str, Any]  # parameters by dotted name

TABLE_HORIZONS = (1, 3, 5)  # s
LINE_RANGE = 100.0  # m over which `Stepper` takes lane lines to hold


def _parameters(settings: Settings | None, config: str | Path | None) -> Parameters:
    return from_flat(settings or {}, load_parameters(None if config is None else Path(config)))


def replay(
    bag: str | Path, settings: Settings | None = None, *, config: str | Path | None = None
) -> Iterator[PublishedForecast]:
    """The forecasts that `roadcast replay` would write for a bag of sensor messages."""
    with open_bag(Path(bag)) as opened:
        inputs = BagInputs(opened, _parameters(settings, config))
        player = Replay(inputs)
        _warn(inputs.warnings)
        yield from (published(forecast) for _, forecast in player.forecasts(inputs.records()))
        _warn(player.summary.input_problems())


def read_forecasts(bag: str | Path, topic: str | None = None) -> Iterator[PublishedForecast]:
    """The forecasts in an output bag, or in a recording of the live nodes."""
    with open_bag(Path(bag)) as opened:
        topics = [name for name, recorded in opened.topics.items() if recorded.type == FORECAST_TYPE]
        if not topics:
            raise RoadcastError(
                f"The bag {bag} has no forecasts: make them with `roadcast replay BAG --output OUT.mcap`."
            )
        if topic not in topics and (topic is not None or len(topics) > 1):
            raise RoadcastError(f"Choose a forecast topic that {bag} has: {', '.join(topics)}.")
        _warn(opened.warnings)
        for _, _, data in opened.messages([topic or topics[0]]):
            yield decode_forecast(data)


def _warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)


def to_dataframe(forecasts: Iterable[PublishedForecast]) -> "pd.DataFrame":
    """A row for each road user in each forecast. A time that does not apply is NaN. Needs pandas."""
    import pandas as pd

    parts = [_columns(forecast) for forecast in forecasts]
    if not parts:
        return pd.DataFrame()
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    table.insert(1, "t", (table["stamp"] - table["stamp"].min()) / SECOND)
    named = {"status": Status, "scene_risk": Level, "kind": Kind, "priority": Priority, "pedestrian_risk": Level}
    for name, members in named.items():
        table[name] = pd.Categorical.from_codes(
            table[name], pd.Index([member.name for member in members]), ordered=True
        )
    return table


def _columns(forecast: PublishedForecast) -> dict[str, Any]:
    objects, cut_ins, people = forecast.objects, forecast.cut_ins, forecast.pedestrians
    shared = {"stamp": forecast.stamp, "status": forecast.status, "scene_risk": forecast.risk.level}
    columns = {
        **{name: np.full(len(objects), int(value)) for name, value in shared.items()},
        "ego_speed": np.full(len(objects), forecast.ego.speed),
        "id": objects.id,
        "kind": objects.kind,
        "priority": objects.priority,
        **dict(zip(("x", "y", "vx", "vy"), (*objects.position.T, *objects.velocity.T), strict=True)),
        "heading": objects.heading,
        "length": objects.size[:, 0],
        "width": objects.size[:, 1],
        "cut_in_probability": np.where(cut_ins.valid, cut_ins.probability, np.nan),
        "cut_in_warning": cut_ins.warning,
        "time_to_cut_in": np.where(cut_ins.time_to_cut_in == NO_TIME, np.nan, cut_ins.time_to_cut_in),
        "pedestrian_risk": np.where(people.valid, people.level.astype(int), -1),
        "time_to_collision": np.where(people.time_to_collision == NO_TIME, np.nan, people.time_to_collision),
        "path_probability": objects.probabilities[:, 0],
    }
    for horizon in TABLE_HORIZONS:
        columns[f"x_{horizon}s"], columns[f"y_{horizon}s"] = objects.points[:, 0, round(horizon / forecast.time_step)].T
    return {name: column.copy() for name, column in columns.items()}  # a view would keep the whole forecast alive


class Stepper:
    """The whole pipeline, fed one instant at a time from your own simulator or data."""

    START = 1_000 * SECOND  # the stamp of t = 0, since a zero stamp means "unset"

    def __init__(self, settings: Settings | None = None, *, config: str | Path | None = None) -> None:
        self._pipeline = Pipeline(_parameters(settings, config))

    def step(
        self,
        t: float,
        speed: float,
        positions: ArrayLike,
        kinds: Sequence[str],
        *,
        yaw_rate: float = 0.0,
        sizes: ArrayLike | None = None,
        lane_lines: Mapping[int, Sequence[float]] | None = None,
    ) -> list[PublishedForecast]:
        """The forecasts that this instant completes: one per 40 ms, so none or several at other rates.

        `positions` are N centres (x, y) in base_link, in any order; `kinds` their classes, such as "car"; `sizes`
        their (length, width). `lane_lines` has each line's four coefficients by its index, as in LaneLine.msg.
        """
        if not np.isfinite(t):
            raise RoadcastError(f"t must be a number of seconds, not {t}.")
        stamp = self.START + round(t * SECOND)
        inputs: dict[str, Any] = {"twist": Twist(stamp, BASE_LINK, speed, 0.0, yaw_rate)}
        if lane_lines:
            count = len(lane_lines)
            coefficients = _rows("lane_lines", list(lane_lines.values()), count, 4)
            index, reach = np.array(list(lane_lines)), np.full(count, LINE_RANGE)
            inputs["lanes"] = LaneLines(stamp, BASE_LINK, index, coefficients, reach, np.ones(count))
        inputs["camera"] = Detections(stamp, BASE_LINK, Source.CAMERA, _boxes(positions, kinds, sizes))
        arrivals = (Arrival(stamp, name, measurement) for name, measurement in inputs.items())
        return [published(forecast) for arrival in arrivals for forecast in self._pipeline.push(arrival)]


def _boxes(positions: ArrayLike, kinds: Sequence[str], sizes: ArrayLike | None) -> Boxes:
    if unknown := [kind for kind in kinds if kind.upper() not in Kind.__members__]:
        raise RoadcastError(f"There is no kind {unknown[0]!r}: choose from {', '.join(Kind.__members__).lower()}.")
    count = len(kinds)
    boxes = Boxes.at(np.c_[_rows("positions", positions, count, 2), np.zeros(count)])
    size = boxes.size if sizes is None else np.c_[_rows("sizes", sizes, count, 2), np.zeros(count)]
    return replace(boxes, kind=np.array([Kind[kind.upper()] for kind in kinds], np.uint8), size=size)


def _rows(name: str, values: ArrayLike, count: int, width: int) -> Floats:
    array = np.asarray(values, float)
    if array.shape != (count, width) and (count or array.size):
        raise RoadcastError(f"`{name}` must be {count} rows of {width} numbers, but has the shape {array.shape}.")
    return array.reshape(count, width)
