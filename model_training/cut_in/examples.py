"""Neighbours as the tracker saw them, frame by frame, beside what they really did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutin_prediction import features
from cutin_prediction.hindsight import LONGEST_SILENCE, Hindsight, Sightings
from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.timebase import FRAME, SECOND

CHUNK = 2000  # rows whose windows are worked on at once


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows by track and then by time. A track, `truth.id`, is one vehicle on one side of the ego's lane."""

    seen: Neighbours
    truth: Sightings
    trusted: Mask  # as `CorridorTrust` had it
    group: Ints  # rows of one group are never split between training and testing

    def __len__(self) -> int:
        return len(self.group)

    def take(self, rows: Ints | Mask | slice) -> "Examples":
        return Examples(self.seen.take(rows), self.truth.take(rows), self.trusted[rows], self.group[rows])

    @classmethod
    def stacked(cls, parts: Sequence["Examples"]) -> "Examples":
        """Tracks are numbered afresh."""
        track = np.cumsum(np.concatenate([part.starts for part in parts]))
        return cls(
            Neighbours.stacked([part.seen for part in parts]),
            replace(Sightings.stacked([part.truth for part in parts]), id=track),
            np.concatenate([part.trusted for part in parts]),
            np.concatenate([part.group for part in parts]),
        )

    @cached_property
    def hindsight(self) -> Hindsight:
        return Hindsight(self.truth)

    @cached_property
    def starts(self) -> Mask:
        silent = np.diff(self.truth.stamp, prepend=0) > LONGEST_SILENCE * SECOND
        starts: Mask = (np.diff(self.truth.id, prepend=-1) != 0) | silent
        return starts

    @cached_property
    def _rows_by_age(self) -> list[Ints]:
        first = np.flatnonzero(self.starts)
        lengths = np.diff(first, append=len(self))
        return [first[lengths > age] + age for age in range(lengths.max(initial=0))]

    def replayed(self, initial: Sequence[float] | Floats, update: Callable[[Floats, Ints, Floats], Floats]) -> Floats:
        """Each row's state, where `update(state, rows, elapsed)` is one frame of the stage for many tracks at once."""
        states = np.empty((len(self), *np.shape(initial)), np.float32)
        elapsed = np.where(self.starts, FRAME, np.diff(self.truth.stamp, prepend=0) / SECOND)
        for age, rows in enumerate(self._rows_by_age):
            before = states[rows - 1] if age else np.broadcast_to(initial, states[rows].shape)
            states[rows] = update(before, rows, elapsed[rows])
        return states

    @cached_property
    def habits(self) -> Floats:
        def update(habits: Floats, rows: Ints, elapsed: Floats) -> Floats:
            return features.updated_habits(habits * self.trusted[rows, None], self.seen.take(rows), elapsed)

        return self.replayed(features.NO_HABITS, update)

    def network_inputs(self, overtaking_side: str) -> dict[str, Floats]:
        parts = [features.network_inputs(self.seen.take(at), self.habits[at], overtaking_side) for at in self.chunks()]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def chunks(self) -> list[slice]:
        return [slice(start, start + CHUNK) for start in range(0, len(self), CHUNK)]
