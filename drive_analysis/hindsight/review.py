"""All that hindsight says of one drive."""

from dataclasses import dataclass

import numpy as np

from cutin_prediction.hindsight import Hindsight, Score
from drive_analysis.hindsight.events import Event, find_events
from drive_analysis.hindsight.journal import Frames, Journal, Rows
from drive_analysis.hindsight.paths import PathError, path_errors
from roadcast_core.errors import RoadcastError


@dataclass(frozen=True, eq=False)
class Review:
    frames: Frames
    rows: Rows
    events: list[Event]  # in order of time
    path_errors: list[PathError]
    cut_ins: Score

    @property
    def seconds(self) -> float:
        """Of driving, without the gaps."""
        return float(self.frames.duration.sum())

    @property
    def metres(self) -> float:
        return float(np.abs(self.frames.speed) @ self.frames.duration)


def review(journal: Journal) -> Review:
    if not journal.frames.length:
        raise RoadcastError("The drive has no forecasts.")
    frames, rows = journal.frames.whole(), journal.rows.whole()
    hindsight = Hindsight(journal.sightings.whole())
    score = hindsight.score(rows.warning)
    errors = path_errors(frames, rows, journal.guesses.whole())
    return Review(frames, rows, find_events(frames, rows, hindsight, score), errors, score)
