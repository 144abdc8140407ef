"""The Parquet tables that mining writes."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from drive_analysis.mining.drive import Mined, Row
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file

FORMAT = 1
ROW_GROUP = 50_000

_TEXT, _FLOAT, _INTEGER = pa.string(), pa.float64(), pa.int64()
_EVENT = {
    "bag": _TEXT,
    "seconds_into_bag": _FLOAT,
    "stamp": _INTEGER,
    "ego_speed": _FLOAT,
    "object_id": _INTEGER,
    "object_kind": _TEXT,
}
_EPISODE = _EVENT | {"duration": _FLOAT, "level": _TEXT, "ego_braking": _FLOAT}
_COLUMNS = {
    "drives": {
        "bag": _TEXT,
        "error": _TEXT,
        "warnings": pa.list_(_TEXT),
        "start": _INTEGER,
        **dict.fromkeys(("seconds", "metres", "degraded_seconds", "stale_seconds"), _FLOAT),
        **dict.fromkeys(("cut_ins", "risky_scenes", "pedestrian_conflicts", "misses", "false_alarms"), _INTEGER),
        "mean_cut_in_lead": _FLOAT,
        **{f"{who}_{what}_3s": _FLOAT for who in ("vehicle", "pedestrian") for what in ("error", "baseline")},
    },
    "cut_ins": _EVENT | {"warned": pa.bool_(), "lead": _FLOAT},
    "risky_scenes": _EPISODE,
    "pedestrian_conflicts": _EPISODE | {"time_to_collision": _FLOAT},
    "mistakes": _EVENT | {"model": _TEXT, "mistake": _TEXT, "ego_braking": _FLOAT},
}
SCHEMAS = {name: pa.schema(columns.items(), {"roadcast_format": str(FORMAT)}) for name, columns in _COLUMNS.items()}


def table_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.parquet"


def write_tables(folder: Path, drives: Iterable[tuple[str, Mined]]) -> dict[str, int]:
    """Replaces every table, and returns their lengths."""
    lengths = dict.fromkeys(SCHEMAS, 0)
    waiting: dict[str, list[Row]] = {name: [] for name in SCHEMAS}
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(
                pq.ParquetWriter(stack.enter_context(whole_file(table_path(folder, name))), schema)
            )
            for name, schema in SCHEMAS.items()
        }

        def flush(name: str) -> None:
            writers[name].write_table(pa.Table.from_pylist(waiting[name], SCHEMAS[name]))
            lengths[name] += len(waiting[name])
            waiting[name].clear()

        for bag, mined in drives:
            for name, rows in mined.items():
                waiting[name] += [row | {"bag": bag} for row in rows]
                if len(waiting[name]) >= ROW_GROUP:
                    flush(name)
        for name in SCHEMAS:
            flush(name)
    return lengths


def bags_in(path: Path) -> list[str]:
    """The bags that a mined table names, or a selection of its rows does, without those that failed."""
    try:
        table = pq.ParquetFile(path).read(["bag", "error"])
    except pa.ArrowException as error:
        raise RoadcastError(f"{path} is not a Parquet table: {error}") from error
    if "bag" not in table.column_names:
        raise RoadcastError(f"{path} has no column `bag`, so it is not a table of `roadcast mine`.")
    bags = sorted({str(row["bag"]) for row in table.to_pylist() if not row.get("error")})
    if not bags:
        raise RoadcastError(f"{path} names no drive that was mined.")
    return bags
