"""Inputs paired with what happened next."""

from dataclasses import dataclass, fields

import numpy as np

from model_training.pedestrians.design import Design
from model_training.tracking import NOBODY, TrackedFrame
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_TIMES
from trajectory_prediction.pedestrians.features import TRAITS, Inputs, scene_inputs


@dataclass(frozen=True, eq=False)
class Samples(Inputs):
    future: Floats  # N x steps x 2, relative to the present position; NaN after the recording ends
    clip: Ints  # N: samples of one clip are not independent

    @property
    def inputs(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(Inputs)}

    @property
    def has_full_history(self) -> Mask:
        full: Mask = self.traits[:, TRAITS.index("age")] == 1
        return full


def samples_of(scene: Scene, future: Floats, clip: Ints) -> Samples:
    """The people whose future is known for the scored steps. All road users have a row in `future` and `clip`."""
    users = scene.users
    rows = np.flatnonzero(users.is_vulnerable & np.isfinite(future[:, Design.scored_steps - 1, 0]))
    moves = (future[rows] - users.position[rows, None]).astype(np.float32)
    return Samples(**scene_inputs(scene, rows).columns(), future=moves, clip=clip[rows])


def true_future(frame: TrackedFrame, columns: Ints) -> Floats:
    future = frame.truth(PATH_TIMES[1:]).swapaxes(0, 1)[columns]
    future[columns == NOBODY] = np.nan
    return future
