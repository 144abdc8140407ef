"""Makes examples by running the real tracker: over passages, whose truth is known, or over any recording's scenes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from cutin_prediction.corridor import CorridorTrust
from cutin_prediction.hindsight import Sightings
from cutin_prediction.neighbours import Neighbours
from drive_logs.drive import START_STAMP, Drive
from drive_logs.passages import SHORTEST_STAY, Passage, escorted
from drive_logs.sensors import SensorSetup, sense
from model_training.cut_in.examples import Examples
from model_training.tracking import VEHICLE_GATE
from roadcast_core.geometry import norm, to_frame
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, SECOND
from roadcast_core.track_memory import TrackMemory
from scene_fusion.fusion import track

KEPT_EVERY = 2  # frames; this still meets every phase of a 10 Hz sensor
LEAD_IN = 2.0  # s before a stay, so that half of the tracks arrive with a past and half are new
RUN_OUT = 0.5  # s after it
FOLLOWED_INSIDE = 8.0  # s for which a vehicle that crossed is followed, to see whether it stays


def watched_passage(
    passage: Passage, setup: SensorSetup, rng: np.random.Generator, shortest: float = SHORTEST_STAY
) -> Iterator[Examples]:
    """Each stay in a lane, from both sides. It is tracked once: from the other side only the signs differ."""
    for drive in escorted(passage, rng, before=LEAD_IN * rng.integers(2), after=RUN_OUT, shortest=shortest):
        side, line, width = passage.line_towards(drive)
        examples = _followed(drive, track(sense(drive, setup, rng)), side, line, passage.vehicle)
        if examples is None:
            continue
        yield examples
        if passage.lines[0] < line + 1.5 * side * width < passage.lines[-1]:
            seen, truth = examples.seen, examples.truth
            seen = replace(seen, side=-seen.side, gaps=seen.lane_width[:, None] - seen.gaps, closing=-seen.closing)
            yield replace(examples, seen=seen, truth=replace(truth, side=-truth.side, gap=width - truth.gap))


def _followed(drive: Drive, scenes: Iterable[Scene], side: int, line: float, group: int) -> Examples | None:
    """The drive's first road user, from when the tracker first has it in the next lane."""
    kept = list(islice(scenes, 0, None, KEPT_EVERY))
    stamps = np.array([scene.stamp for scene in kept], np.int64)
    t = (stamps - START_STAMP) / SECOND
    position = drive.position_at(t)[:, 0]
    relative = to_frame(position, drive.ego_at(t))
    found: list[int] = []
    corridor, seen, trusted = CorridorTrust(), [], []
    for frame, scene in enumerate(kept):
        holds = corridor.holds(scene)
        distance = norm(scene.users.position - relative[frame])
        if not distance.min(initial=np.inf) < VEHICLE_GATE:
            continue
        row = distance.argmin(0, keepdims=True)
        if found or scene.neighbour_side[row] == side:
            found.append(frame)
            seen.append(Neighbours.of(scene, row, np.array([side])))
            trusted.append(holds)
    if not found:
        return None
    same = np.ones(len(found), int)
    truth = Sightings(
        same, stamps[found], relative[found, 0], side * (position[found, 1] - line), side * same, same > 0
    )
    return Examples(_compact(seen), truth, np.array(trusted), group * same)


def watched_scenes(scenes: Iterable[Scene], group: int) -> Examples | None:
    """Every neighbour of a recording, labelled by where its own track went. None if there never is one."""
    corridor, memory = CorridorTrust(), TrackMemory(0, 0, 0)
    seen, sightings, trusted, tracks = [], [], [], 0
    for scene in islice(scenes, 0, None, KEPT_EVERY):
        holds = corridor.holds(scene)
        last_side, number, inside_for = memory.recall(scene).T
        inside = scene.road.lane_of(scene.lane_position[1]) == 0
        inside_for = inside * (inside_for + KEPT_EVERY * FRAME)
        side = np.where(inside & (inside_for < FOLLOWED_INSIDE), last_side, scene.neighbour_side).astype(np.int8)
        new = side != last_side
        number, tracks = np.where(new, tracks + np.cumsum(new), number).astype(int), tracks + new.sum()
        memory.store(scene, np.column_stack([side, number, inside_for]))
        if len(rows := np.flatnonzero(side)):
            seen.append(Neighbours.of(scene, rows, side[rows]))
            sightings.append(replace(Sightings.of(scene), id=number).take(rows))
            trusted.append(np.full(len(rows), holds))
    if not seen:
        return None
    truth = Sightings.stacked(sightings)
    examples = Examples(_compact(seen), truth, np.concatenate(trusted), np.full(len(truth), group))
    return examples.take(np.argsort(truth.id, kind="stable"))


def _compact(parts: list[Neighbours]) -> Neighbours:
    seen = Neighbours.stacked(parts)
    windows: dict[str, Any] = {
        name: cells.astype(np.float32) for name, cells in seen.columns().items() if cells.ndim > 1
    }
    return replace(seen, **windows)
