"""The rows that scene risk is trained and judged on, from the 100-Car study or from a user's bags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from drive_logs.datasets import hundred_car
from drive_logs.drive import START_STAMP
from model_training.recordings import prepared
from model_training.request import Request
from model_training.scene_risk.automation import manual_arrivals
from model_training.scene_risk.frames import Frames, observe
from model_training.scene_risk.reactions import HARD, NO_STRETCH, Reactions, hard_onsets, reactions
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import SECOND
from scene_fusion.fusion import track

SLACK = 1.0  # s by which braking may fall outside the conflict that the study's analysts marked
EARLIEST_CONFLICT = 5.0  # s into an event; earlier ones leave no room for a stretch before them
BUILD_UP = 2.0  # s before a conflict that do not teach LOW
CALM = 10.0  # s before a conflict that are not ordinary driving
BLOCK = 60.0  # s of a bag that go to one fold together
FOLDS = 5

Piece = tuple[Frames, Reactions, Ints]  # an unbroken drive, and each frame's group


@dataclass(frozen=True, eq=False)
class Rows:
    frames: Frames
    reactions: Reactions
    group: Ints  # the vehicle, or the minute of a bag

    @classmethod
    def joined(cls, pieces: Sequence[Piece]) -> "Rows":
        if not pieces:
            raise RoadcastError("The recordings hold no manual driving to learn from.")
        frames, labels, groups = zip(*pieces, strict=True)
        firsts = np.cumsum([0, *(2 * len(piece) for piece in labels[:-1])])
        numbered = [
            replace(piece, stretch=np.where(piece.stretch == NO_STRETCH, NO_STRETCH, piece.stretch + first))
            for piece, first in zip(labels, firsts, strict=True)
        ]
        return cls(Frames.stacked(frames), Reactions.stacked(numbered), np.concatenate(groups))

    def take(self, chosen: Mask) -> "Rows":
        return Rows(self.frames.take(chosen), self.reactions.take(chosen), self.group[chosen])

    @cached_property
    def fold(self) -> Ints:
        """Whole groups, dealt out so that the folds get about as many conflicts each."""
        _, group = np.unique(self.group, return_inverse=True)
        weight = np.bincount(group, self.reactions.conflict + 1e-3)
        fold_of, load = np.zeros(len(weight), int), np.zeros(FOLDS)
        for largest in np.argsort(-weight, kind="stable"):
            fold_of[largest] = load.argmin()
            load[fold_of[largest]] += weight[largest]
        return fold_of[group]

    def peaks(self, values: Floats | Ints | Mask) -> Floats:
        """The largest value in each stretch."""
        order, starts = self._stretches
        peaks: Floats = np.maximum.reduceat(values[order].astype(float), starts)
        return peaks

    @cached_property
    def is_conflict(self) -> Mask:
        """For each stretch."""
        return self.peaks(self.reactions.conflict) > 0

    @cached_property
    def _stretches(self) -> tuple[Ints, Ints]:
        stretch = self.reactions.stretch
        order = np.flatnonzero(stretch != NO_STRETCH)
        order = order[np.argsort(stretch[order], kind="stable")]
        return order, np.flatnonzero(np.diff(stretch[order], prepend=NO_STRETCH))


def load(request: Request) -> Rows:
    if request.recordings:
        return Rows.joined([piece for bag in prepared(from_bag, request.recordings, request) for piece in bag])
    parameters = Parameters(cut_in=request.parameters.cut_in)
    rows = []
    for event in tqdm(list(hundred_car.events(request.data)), "tracking", unit="event", disable=None):
        if frames := observe(track(event.arrivals(until=event.end + SLACK), parameters), parameters):
            rows.append(from_event(event, frames))
    return Rows.joined(rows)


def from_event(event: hundred_car.Event, frames: Frames) -> Piece:
    t, measured = (frames.stamp - START_STAMP) / SECOND, -event.acceleration[:, 0]
    during = (event.t > event.start - SLACK - 1e-6) & (event.t < event.end + SLACK - 1e-6)
    onset = event.t[during & (measured > HARD)][:1]
    conflicts = onset[(onset > EARLIEST_CONFLICT) & event.is_ahead]
    acceleration = np.stack([np.interp(t, event.t, axis) for axis in event.acceleration.T], 1)
    found = reactions(frames, t, -acceleration[:, 0], conflicts, t < event.start - BUILD_UP)
    # A stretch that reaches into the build-up is dropped whole.
    late = np.isin(found.stretch, found.stretch[t > event.start - CALM]) & ~found.conflict
    found = replace(found, stretch=np.where(late, NO_STRETCH, found.stretch))
    return replace(frames, acceleration=acceleration), found, np.full(len(t), event.vehicle)


def from_bag(path: Path, number: int, parameters: Parameters) -> list[Piece]:
    frames = observe(track(manual_arrivals(path, parameters), parameters), parameters)
    if frames is None:
        return []
    pieces = []
    minute = (np.abs(frames.stamp - frames.stamp[0]) // round(BLOCK * SECOND) << 16) + number
    for rows in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames.epoch)) + 1):
        piece = frames.take(rows)
        t, braking = (piece.stamp - piece.stamp[0]) / SECOND, -piece.acceleration[:, 0] * (piece.speed > 0)
        found = reactions(piece, t, braking, hard_onsets(t, braking * piece.fresh), piece.fresh)
        pieces.append((piece, found, minute[rows]))
    return pieces
