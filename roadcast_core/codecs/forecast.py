"""roadcast/Forecast to and from CDR, with no Python object per road user.

After the header every field starts on a multiple of four bytes, so a message is a run of 32-bit words. All road
users are laid out as if they used every mode, and one mask then drops the modes that they do not.
"""

import struct
from dataclasses import astuple
from functools import cache

import numpy as np
from numpy.typing import NDArray

from roadcast_core.arrays import Mask
from roadcast_core.codecs import cdr
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import BASE_LINK
from roadcast_core.predictions import MAX_MODES, CutIns, Forecast, Level, PedestrianRisks, SceneRisk
from roadcast_core.published import EgoMotion, Objects, PublishedForecast
from roadcast_core.road import STATIONS, Road
from roadcast_core.scene import Status
from roadcast_core.timebase import PATH_POINTS, PATH_STEP, SECOND

FORECAST_TYPE = "roadcast/msg/Forecast"

_FRAME = cdr.string(BASE_LINK)
# Encapsulation, stamp, frame id, status, risk level and probabilities, and the number of ids that follow.
_START = struct.Struct(f"<4siI{len(_FRAME)}sBB3fI")
_STATUS_AT = len(cdr.LITTLE_ENDIAN + cdr.header(0, BASE_LINK))

_OBJECT = np.dtype(
    [
        ("id", "<u4"),
        ("uuid", "u1", 16),
        ("kind", "u1"),
        ("sources", "u1"),
        ("existence", "<f4"),
        ("time_since_measured", "<f4"),
        ("priority", "u1"),
        ("position", "<f4", 2),
        ("z", "<f4"),
        ("heading", "<f4"),
        ("size", "<f4", 3),
        ("velocity", "<f4", 2),
        ("is_neighbour", "?"),
        ("intent", "<f4", 4),
        ("warning", "?"),
        ("time_to_cut_in", "<f4"),
        ("is_rated", "?"),
        ("level", "u1"),
        ("time_to_collision", "<f4"),
        ("modes", "<u4"),
    ],
    align=True,
)
_END = np.dtype(
    [
        ("ego", "<f4", 7),
        ("curvature", "<f4"),
        ("centre", "<f4", len(STATIONS)),
        ("lines", "<f4", 4),
        ("measured", "?", 4),
    ]
)


@cache
def _record(points: int) -> np.dtype[np.void]:
    """A road user with every mode. A mode's five series are x, y, sigma_x, sigma_y and rho."""
    series = [("length", "<u4"), ("values", "<f4", (points,))]
    mode = [("probability", "<f4"), ("time_step", "<f4"), ("series", series, 5)]
    return np.dtype([("object", _OBJECT), ("paths", mode, MAX_MODES)])


@cache
def _words_in_use(points: int) -> Mask:
    """Row m marks the words of a record with m modes."""
    record = _record(points)
    lengths = _OBJECT.itemsize + np.arange(MAX_MODES + 1) * record["paths"].base.itemsize
    return np.arange(0, record.itemsize, cdr.WORD) < lengths[:, None]


def _objects(forecast: Forecast) -> Objects:
    users, paths = forecast.scene.users, forecast.trajectories.paths
    return Objects(
        users.id,
        users.uuid,
        users.kind,
        users.sources,
        users.existence,
        users.time_since_measured,
        forecast.trajectories.priority,
        users.position,
        users.z,
        users.heading,
        users.size,
        users.velocity,
        paths.probabilities,
        paths.points,
        paths.spread,
    )


def published(forecast: Forecast) -> PublishedForecast:
    """What a subscriber would decode, without the bytes between. Unused modes keep their points, at probability 0."""
    scene, ego, risks = forecast.scene, forecast.scene.ego, forecast.risks
    motion = EgoMotion(
        ego.speed, ego.lateral_speed, ego.yaw_rate, float(ego.accelerations[-1, 0]), ego.front, ego.rear, ego.width
    )
    return PublishedForecast(
        scene.stamp,
        forecast.status,
        risks.scene,
        _objects(forecast),
        forecast.cut_ins,
        risks.pedestrians,
        PATH_STEP,
        motion,
        scene.road,
    )


# Columns of `Objects`, `CutIns` and `PedestrianRisks`, by their names in `_OBJECT`.
_OWN_COLUMNS = [name for name in _OBJECT.names or () if name in Objects.__dataclass_fields__]
_CUT_IN_COLUMNS = ("is_neighbour", "intent", "warning", "time_to_cut_in")
_PEDESTRIAN_COLUMNS = ("is_rated", "level", "time_to_collision")


def encode_forecast(forecast: Forecast) -> bytes:
    message = published(forecast)
    objects, risk, road = message.objects, message.risk, message.road
    records = np.zeros(len(objects), _record(PATH_POINTS))
    head, paths = records["object"], records["paths"]
    for name in _OWN_COLUMNS:
        head[name] = getattr(objects, name)
    for names, table in ((_CUT_IN_COLUMNS, message.cut_ins), (_PEDESTRIAN_COLUMNS, message.pedestrians)):
        for name, column in zip(names, table.columns().values(), strict=True):
            head[name] = column
    head["modes"] = np.count_nonzero(objects.probabilities, axis=1)
    paths["probability"], paths["time_step"] = objects.probabilities, PATH_STEP
    paths["series"]["length"] = PATH_POINTS
    values = paths["series"]["values"]
    values[:, :, :2], values[:, :, 2:] = objects.points.swapaxes(2, 3), objects.spread.swapaxes(2, 3)
    words = records.view("<u4")[_words_in_use(PATH_POINTS)[head["modes"]].ravel()]

    stamp = divmod(message.stamp, SECOND)
    start = (cdr.LITTLE_ENDIAN, *stamp, _FRAME, message.status, risk.level, *risk.probabilities)
    end = np.array((astuple(message.ego), road.curvature, road.centre, road.lines, road.measured), _END)
    return b"".join(
        (
            _START.pack(*start, len(risk.object_ids)),
            risk.object_ids.astype("<u4").tobytes(),
            cdr.COUNT.pack(len(objects)),
            words.data,
            end.tobytes(),
        )
    )


def as_stale(message: bytes) -> bytes:
    """An encoded forecast again, with only its status changed."""
    return message[:_STATUS_AT] + bytes([Status.STALE]) + message[_STATUS_AT + 1 :]


def decode_forecast(message: bytes) -> PublishedForecast:
    """Reads what `encode_forecast` wrote, and what ROS wrote of the same content."""
    try:
        return _decode(message)
    except (struct.error, ValueError, IndexError) as error:
        raise RoadcastError(f"A forecast message is damaged or was not written by roadcast ({error}).") from error


def _decode(message: bytes) -> PublishedForecast:
    kind, seconds, nanoseconds, frame, status, level, *probabilities, drivers = _START.unpack_from(message)
    if kind[:2] != cdr.LITTLE_ENDIAN[:2] or frame != _FRAME:
        raise ValueError(f"it is not little-endian CDR in {BASE_LINK}")
    risk = SceneRisk(Level(level), np.array(probabilities), np.frombuffer(message, "<u4", drivers, _START.size))
    records, end_at = _records(message, _START.size + cdr.WORD * drivers)
    head, paths = records["object"], records["paths"]
    values = paths["series"]["values"].swapaxes(2, 3)
    objects = Objects(
        **{name: head[name] for name in _OWN_COLUMNS},
        probabilities=paths["probability"],
        points=values[..., :2],
        spread=values[..., 2:],
    )
    end = np.frombuffer(message, _END, 1, end_at)[0]
    return PublishedForecast(
        seconds * SECOND + nanoseconds,
        Status(status),
        risk,
        objects,
        CutIns(*(head[name] for name in _CUT_IN_COLUMNS)),
        PedestrianRisks(*(head[name] for name in _PEDESTRIAN_COLUMNS)),
        float(paths["time_step"][0, 0]) if len(records) else PATH_STEP,
        EgoMotion(*end["ego"].tolist()),
        Road(float(end["curvature"]), end["centre"], end["lines"], end["measured"]),
    )


def _records(message: bytes, at: int) -> tuple[NDArray[np.void], int]:
    """The road users whose count stands at byte `at`, and the byte after them."""
    (count,) = cdr.COUNT.unpack_from(message, at)
    first = end = at + cdr.WORD
    points = cdr.COUNT.unpack_from(message, first + _OBJECT.itemsize + 2 * cdr.WORD)[0] if count else PATH_POINTS
    if count * points * cdr.WORD > len(message):
        raise ValueError("it is shorter than its counts say")
    record = _record(points)
    mode_size = record["paths"].base.itemsize
    modes: list[int] = []
    for _ in range(count):
        modes += cdr.COUNT.unpack_from(message, end + _OBJECT.itemsize - cdr.WORD)
        end += _OBJECT.itemsize + modes[-1] * mode_size
    records = np.zeros(count, record)
    in_use = _words_in_use(points)[modes].ravel()
    records.view("<u4")[in_use] = np.frombuffer(message, "<u4", (end - first) // cdr.WORD, first)
    if np.count_nonzero(records["paths"]["series"]["length"] == points) != 5 * sum(modes):
        raise ValueError("its paths differ in length")
    return records, end
