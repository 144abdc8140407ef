"""The moments of a drive that are worth a look."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from cutin_prediction.hindsight import Hindsight, Score
from drive_analysis.hindsight.journal import NOBODY, Frames, Rows
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.predictions import Level
from roadcast_core.scene import Status

SAME_EPISODE = 1.0  # s; a shorter pause does not start a new one
HARD_BRAKING = 4.0  # m/s^2
REACTION = 2.0  # s after an episode in which the ego's braking still belongs to it
LONGEST_LEAD = 5.0  # s


class What(str, Enum):
    CUT_IN = "cut_in"  # at the crossing of the line, with a warning on
    MISSED_CUT_IN = "missed_cut_in"
    FALSE_CUT_IN = "false_cut_in"  # at the start of a warning that no crossing followed
    SCENE_RISK = "scene_risk"  # an episode of MEDIUM or HIGH
    PEDESTRIAN_RISK = "pedestrian_risk"
    HARD_BRAKING = "hard_braking"  # by the ego; without a lead, scene risk missed it
    DEGRADED = "degraded"
    STALE = "stale"


@dataclass(frozen=True)
class Event:
    """None marks what does not apply."""

    what: What
    stamp: int
    t: float  # s on the drive's clock
    duration: float = 0.0
    id: int | None = None
    level: Level | None = None  # the highest
    peak: float | None = None  # s on the drive's clock, when it first had that level
    lead: float | None = None  # s for which the warning, or a raised scene risk, had been on
    time_to_collision: float | None = None  # the least
    braking: float | None = None  # m/s^2, the ego's hardest


def episodes(t: Floats, on: Mask) -> list[Ints]:
    """The indices of each run of `on`."""
    at = np.flatnonzero(on)
    return np.split(at, np.flatnonzero(np.diff(t[at]) > SAME_EPISODE) + 1) if len(at) else []


def find_events(frames: Frames, rows: Rows, hindsight: Hindsight, score: Score) -> list[Event]:
    found = [*_cut_ins(frames, rows, hindsight, score), *_risks(frames), *_pedestrians(frames, rows)]
    for what, status in ((What.DEGRADED, Status.DEGRADED), (What.STALE, Status.STALE)):
        found += [Event(what, *_span(frames, run)) for run in episodes(frames.t, frames.status == status)]
    return sorted(found, key=lambda event: event.t)


def _span(frames: Frames, run: Ints) -> tuple[int, float, float]:
    """The stamp, time and duration of some frames in a row."""
    return int(frames.stamp[run[0]]), float(frames.t[run[0]]), float(frames.t[run[-1]] - frames.t[run[0]])


def _braking(frames: Frames, run: Ints) -> float:
    end = np.searchsorted(frames.t, frames.t[run[-1]] + REACTION)
    return max(-float(frames.acceleration[run[0] : end].min()), 0.0)


def _cut_ins(frames: Frames, rows: Rows, hindsight: Hindsight, score: Score) -> Iterator[Event]:
    for row, lead in zip(hindsight.cut_ins, score.leads, strict=True):
        what = What.CUT_IN if lead > 0 else What.MISSED_CUT_IN
        yield Event(what, *_span(frames, rows.frame[[row]]), id=int(rows.id[row]), lead=float(lead))
    for row in score.false_alarms:
        yield Event(What.FALSE_CUT_IN, *_span(frames, rows.frame[[row]]), id=int(rows.id[row]))


def _risks(frames: Frames) -> Iterator[Event]:
    raised_since = np.full(len(frames), np.inf)
    for run in episodes(frames.t, frames.level > Level.LOW):
        raised_since[run[0] : run[-1] + 1] = frames.t[run[0]]
        peak = run[frames.level[run].argmax()]
        driver = None if frames.driver[peak] == NOBODY else int(frames.driver[peak])
        level, at = Level(frames.level[peak]), float(frames.t[peak])
        yield Event(What.SCENE_RISK, *_span(frames, run), driver, level, at, braking=_braking(frames, run))
    for run in episodes(frames.t, frames.acceleration * np.sign(frames.speed) < -HARD_BRAKING):
        lead = float(np.clip(frames.t[run[0]] - raised_since[run[0]], 0, LONGEST_LEAD))
        hardest = float(np.abs(frames.acceleration[run]).max())
        yield Event(What.HARD_BRAKING, *_span(frames, run), lead=lead, braking=hardest)


def _pedestrians(frames: Frames, rows: Rows) -> Iterator[Event]:
    rated = rows.take(rows.pedestrian_level > Level.LOW)
    order = np.argsort(rated.id, kind="stable")
    for own in np.split(order, np.unique(rated.id[order], return_index=True)[1][1:]):
        for part in episodes(frames.t[rated.frame[own]], np.ones(len(own), bool)):
            episode = rated.take(own[part])
            times = episode.time_to_collision[episode.time_to_collision >= 0]
            yield Event(
                What.PEDESTRIAN_RISK,
                *_span(frames, episode.frame),
                id=int(episode.id[0]),
                level=Level(episode.pedestrian_level.max()),
                peak=float(frames.t[episode.frame[episode.pedestrian_level.argmax()]]),
                time_to_collision=float(times.min()) if len(times) else None,
                braking=_braking(frames, episode.frame),
            )
