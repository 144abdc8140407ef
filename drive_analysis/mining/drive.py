"""What a worker does with one bag."""

from collections import Counter
from typing import Any

import numpy as np

from drive_analysis.hindsight.events import Event, What
from drive_analysis.hindsight.journal import Journal
from drive_analysis.hindsight.review import Review, review
from drive_analysis.mining.locations import local_bag
from drive_logs.bags.reader import open_bag
from roadcast_core.codecs.forecast import published
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Level
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import SECOND
from roadcast_core.version import VERSION
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.provenance import file_hashes
from roadcast_runtime.replay import Replay

SLOWED = 1.5  # m/s^2; where the ego braked less, a HIGH level was probably needless
PATH_HORIZON = 3.0  # s

Row = dict[str, Any]
Mined = dict[str, list[Row]]  # by table; plain values, which JSON can hold


def software(parameters: Parameters) -> dict[str, Any]:
    """What must be the same on every worker, and when a run is resumed."""
    return {"version": VERSION, "sha256": file_hashes(parameters)}


def mine_drive(name: str, parameters: Parameters, expected: dict[str, Any]) -> Mined:
    """Never raises: a bag that fails gives a row of `drives` with the reason."""
    try:
        if software(parameters) != expected:
            raise RoadcastError("The worker has another roadcast version, or other model, DBC or map files.")
        return _mined(name, parameters)
    except (RoadcastError, OSError) as error:
        return failure(str(error))
    except Exception as error:  # one odd bag must not end a night's run
        return failure(f"roadcast failed on it with {type(error).__name__}: {error}")


def failure(reason: str) -> Mined:
    return {"drives": [{"error": reason}]}


def _mined(name: str, parameters: Parameters) -> Mined:
    journal, offsets = Journal(), []
    with local_bag(name) as path, open_bag(path) as bag:
        inputs = BagInputs(bag, parameters)
        replay = Replay(inputs)
        for time, forecast in replay.forecasts(inputs.records()):
            if journal.add(published(forecast)):
                offsets.append((time - bag.start) / SECOND)
    found = review(journal)
    tables: Mined = {"cut_ins": [], "risky_scenes": [], "pedestrian_conflicts": [], "mistakes": []}
    for event in found.events:
        row = _event_row(event, found, offsets)
        for table, own in table_entries(event):
            tables[table].append(row | own)
    warnings = [*inputs.warnings, *replay.summary.input_problems()]
    return tables | {"drives": [_summary(found, tables) | {"warnings": warnings}]}


def _event_row(event: Event, found: Review, offsets: list[float]) -> Row:
    frame = int(np.searchsorted(found.frames.t, event.t))
    return {
        "seconds_into_bag": offsets[frame],
        "stamp": event.stamp,
        "ego_speed": float(found.frames.speed[frame]),
        "object_id": event.id,
        "object_kind": _kind(event.id, frame, found),
        "duration": event.duration,
        "level": None if event.level is None else event.level.name,
        "lead": event.lead,
        "time_to_collision": event.time_to_collision,
        "ego_braking": event.braking,
    }


def _kind(object_id: int | None, frame: int, found: Review) -> str | None:
    rows = found.rows.take(slice(*np.searchsorted(found.rows.frame, [frame, frame + 1])))
    return next((Kind(kind).name.lower() for kind in rows.kind[rows.id == object_id]), None)


def table_entries(event: Event) -> list[tuple[str, Row]]:
    """The tables that an event belongs in, each with the columns that only it has."""
    was_needless = event.level == Level.HIGH and (event.braking or 0) < SLOWED
    entries: list[tuple[bool, str, Row]] = [
        (event.what in (What.CUT_IN, What.MISSED_CUT_IN), "cut_ins", {"warned": event.what is What.CUT_IN}),
        (event.what is What.SCENE_RISK, "risky_scenes", {}),
        (event.what is What.PEDESTRIAN_RISK, "pedestrian_conflicts", {}),
    ]
    mistakes = {
        ("cut_in", "miss"): event.what is What.MISSED_CUT_IN,
        ("cut_in", "false_alarm"): event.what is What.FALSE_CUT_IN,
        ("scene_risk", "miss"): event.what is What.HARD_BRAKING and not event.lead,
        ("scene_risk", "false_alarm"): event.what is What.SCENE_RISK and was_needless,
        ("pedestrian_risk", "false_alarm"): event.what is What.PEDESTRIAN_RISK and was_needless,
    }
    entries += [(applies, "mistakes", {"model": model, "mistake": kind}) for (model, kind), applies in mistakes.items()]
    return [(table, own) for applies, table, own in entries if applies]


def _summary(found: Review, tables: Mined) -> Row:
    frames, mistakes = found.frames, Counter(row["mistake"] for row in tables["mistakes"])
    errors = {error.group: error for error in found.path_errors if error.horizon == PATH_HORIZON}
    paths = {}
    for column, group in (("vehicle", "vehicles"), ("pedestrian", "pedestrians and cyclists")):
        if group in errors:
            paths[f"{column}_error_3s"] = errors[group].likeliest
            paths[f"{column}_baseline_3s"] = errors[group].constant_velocity
    return {
        "start": int(frames.stamp[0]),
        "seconds": found.seconds,
        "metres": found.metres,
        "degraded_seconds": float(frames.duration[frames.status == Status.DEGRADED].sum()),
        "stale_seconds": float(frames.duration[frames.status == Status.STALE].sum()),
        **{table: len(rows) for table, rows in tables.items() if table != "mistakes"},
        "misses": mistakes["miss"],
        "false_alarms": mistakes["false_alarm"],
        "mean_cut_in_lead": found.cut_ins.lead if tables["cut_ins"] else None,
        **paths,
    }
