"""The last 48 frames of each confirmed track, kept in the present base_link."""

from cmath import rect

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.geometry import wrap
from roadcast_core.timebase import HISTORY_SAMPLES, HISTORY_TIMES

POSITION, VELOCITY, ACCELERATION = range(3)


class History:
    """Vectors are complex numbers here, because turning them all is then one multiplication."""

    def __init__(self) -> None:
        self._ids: Ints = np.zeros(0, np.uint32)
        self.samples: Ints = np.zeros(0, np.uint8)
        self._vectors = np.zeros((3, 0, HISTORY_SAMPLES), np.complex64)
        self.headings: Floats = np.zeros((0, HISTORY_SAMPLES), np.float32)

    def advance(
        self, ids: Ints, state: Floats, heading: Floats, moved: Floats, old_pose: tuple[float, float, float]
    ) -> None:
        """Append a frame for the tracks with these ascending ids. `moved` shifts a track's past with its present.

        Every array is made anew, so that scenes already handed out stay as they were.
        """
        vectors, headings, samples = self._vectors, self.headings, self.samples
        if not np.array_equal(ids, self._ids):
            # New ids are the highest, so they come last.
            kept = np.isin(self._ids, ids)
            new = len(ids) - np.count_nonzero(kept)
            vectors = np.concatenate([vectors[:, kept], np.zeros((3, new, HISTORY_SAMPLES), np.complex64)], 1)
            headings = np.concatenate([headings[kept], np.zeros((new, HISTORY_SAMPLES), np.float32)])
            samples = np.concatenate([samples[kept], np.zeros(new, np.uint8)])
        x, y, yaw = old_pose
        self._ids, self.samples = ids, np.minimum(samples + 1, HISTORY_SAMPLES).astype(np.uint8)
        self._vectors, self.headings = np.empty_like(vectors), np.empty_like(headings)
        np.multiply(vectors[..., 1:], np.complex64(rect(1, yaw)), out=self._vectors[..., :-1])
        self._vectors[POSITION, :, :-1] += (_complex(moved) + complex(x, y)).astype(np.complex64)
        self._vectors[..., -1] = _complex(state).T
        self.headings[:, :-1] = headings[:, 1:] + np.float32(yaw)
        self.headings[:, -1] = heading
        # Unwrapped backwards from the present, so that differences along a window are small.
        jump = heading - self.headings[:, -2]
        self.headings[:, :-1] += (jump - wrap(2 * jump) / 2)[:, None]
        self._fill_before_birth()

    def vectors(self, which: int) -> Floats:
        vectors: Floats = self._vectors[which].view(np.float32).reshape(-1, HISTORY_SAMPLES, 2)
        return vectors

    def _fill_before_birth(self) -> None:
        young = np.flatnonzero(self.samples < HISTORY_SAMPLES)
        if not len(young):
            return
        first = HISTORY_SAMPLES - self.samples[young].astype(int)
        before = HISTORY_TIMES - HISTORY_TIMES[first, None]
        unborn, vectors = before < 0, self._vectors[:, young]
        velocity, origin = vectors[VELOCITY, :, -1:], vectors[POSITION, np.arange(len(young)), first, None]
        np.copyto(vectors[POSITION], origin + velocity * before, where=unborn, casting="same_kind")
        np.copyto(vectors[VELOCITY], velocity, where=unborn)
        vectors[ACCELERATION][unborn] = 0
        self._vectors[:, young] = vectors
        self.headings[young] = np.where(unborn, self.headings[young, -1:], self.headings[young])


def _complex(columns: Floats) -> "np.ndarray[tuple[int, ...], np.dtype[np.complex128]]":
    return np.ascontiguousarray(columns, np.float64).view(np.complex128)
