"""Inputs paired with what happened next."""

from dataclasses import dataclass, fields

from roadcast_core.arrays import Floats, Ints
from trajectory_prediction.pedestrians.features import Inputs


@dataclass(frozen=True, eq=False)
class Samples(Inputs):
    future: Floats  # N x steps x 2, relative to the present position; NaN after the recording ends
    clip: Ints  # N: samples of one clip are not independent

    @property
    def inputs(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(Inputs)}
