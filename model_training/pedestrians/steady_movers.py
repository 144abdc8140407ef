"""Generated people who keep going, because the recordings hold hardly a runner or a fast cyclist."""

from collections.abc import Iterator

import numpy as np

from drive_logs.datasets.overhead import Passage, watched
from drive_logs.drive import Drive
from drive_logs.scripted import smooth_step
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind
from roadcast_core.timebase import FRAME

SPEEDS = (  # kind, how many, and from and to what speed in m/s
    (Kind.PEDESTRIAN, 256, 0.7, 2.2),
    (Kind.PEDESTRIAN, 128, 2.0, 6.0),
    (Kind.BICYCLE, 64, 3.0, 12.0),
)
DURATION = 10.0  # s
CHANGES, CHANGE_TIME = 3, 1.5  # of velocity; without them a smooth past would promise an exact future
CHANGE_SIGMA, CHANGE_SHARE = 0.12, 0.05  # m/s, and of the speed


def drives() -> Iterator[Drive]:
    rng, t = np.random.default_rng(0), np.arange(0, DURATION, FRAME)
    for kind, count, slowest, fastest in SPEEDS:
        for speed in np.linspace(slowest, fastest, count):
            onsets = smooth_step(t[:, None] - rng.uniform(1, DURATION, CHANGES), 0, CHANGE_TIME)
            velocity = pairs(speed, 0.0) + onsets @ rng.normal(0, CHANGE_SIGMA + CHANGE_SHARE * speed, (CHANGES, 2))
            yield watched("steady", [Passage(kind, t, np.cumsum(velocity, 0) * FRAME)], 1 / FRAME)
