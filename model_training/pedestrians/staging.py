"""Puts many clips before one parked ego, because a frame costs the tracker much the same however full it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drive_logs.drive import Drive
from model_training.pedestrians.samples import Samples, samples_of, true_future
from model_training.tracking import NOBODY, TrackedFrame
from roadcast_core.arrays import Ints
from roadcast_core.geometry import norm, rotate

FIELD = 80.0  # m: the side of the square ahead of the ego that the clips are spread over
CLIP_DISTANCE = 500.0  # m, far out of anyone's sight


@dataclass(frozen=True, eq=False)
class Stage:
    drive: Drive
    clip: Ints  # per road user: the number of the clip that it came from

    def samples(self, frame: TrackedFrame) -> Samples:
        """The clips are pulled apart again, so that people have only their own clip's as neighbours."""
        users, columns = frame.scene.users, frame.columns()
        # A track that matches nobody still stands among the people of the nearest clip.
        distance = np.nan_to_num(norm(users.position[:, None] - frame.truth(np.zeros(1))[0]), nan=np.inf)
        clip = self.clip[np.where(columns == NOBODY, distance.argmin(1), columns)]
        shift = CLIP_DISTANCE * (1 + clip[:, None, None])
        apart = replace(frame.scene, users=replace(users, positions=users.positions + shift))
        return samples_of(apart, true_future(frame, columns) + shift, clip)


def excerpt(drive: Drive, frames: slice) -> Drive:
    """Those frames from t = 0, without the road users that never appear in them."""
    t, appear = drive.t[frames], np.isfinite(drive.heading[frames]).any(0)
    return replace(
        drive,
        t=np.abs(t - t[0]),
        ego=drive.ego[frames],
        position=drive.position[frames][:, appear],
        heading=drive.heading[frames][:, appear],
        kind=drive.kind[appear],
        size=drive.size[appear],
    )


def staged(clips: Sequence[Drive], spacing: float, rate: float, rng: np.random.Generator) -> Iterator[Stage]:
    """Each clip is turned at random and gets a cell of a grid, beside clips of about its own duration."""
    centres = np.arange(spacing / 2, FIELD, spacing)
    cells = np.array([(x, y - FIELD / 2) for x in centres for y in centres])
    by_duration = np.argsort([clip.t[-1] for clip in clips], kind="stable")
    for first in range(0, len(clips), len(cells)):
        numbers = by_duration[first : first + len(cells)]
        group = [clips[number] for number in numbers]
        t = np.arange(int(group[-1].t[-1] * rate + 1e-6) + 1) / rate
        positions, headings = [], []
        for clip, cell in zip(group, rng.permutation(cells), strict=False):
            angle = rng.uniform(-np.pi, np.pi)
            positions.append(rotate(clip.position_at(t) - np.nanmean(clip.position, (0, 1)), angle) + cell)
            headings.append(clip.heading[np.searchsorted(clip.t, t + 1e-6) - 1] + angle)
        kind, size = np.concatenate([clip.kind for clip in group]), np.concatenate([clip.size for clip in group])
        drive = Drive("stage", t, np.zeros((len(t), 3)), np.hstack(positions), np.hstack(headings), kind, size)
        yield Stage(drive, np.repeat(numbers, [len(clip.kind) for clip in group]))
