"""Tells a vehicle in our lane from roadside and overhead echoes, as far as a radar without elevation can."""

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.predictions import Level
from roadcast_core.scene import Scene
from roadcast_core.swept_path import ROLLING_SPEED, approach
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES

ECHO_FRAMES = 12  # for which a radar alone must see a standing or oncoming object squarely in our path
ECHO_OFFSET = 0.9  # m from the path's centre
ECHO_RANGE = 70.0  # m; a vehicle is seen from further, while signs and drains turn up late
ECHO_SPEED = 13.0  # m/s of closing, above which an echo that turned up late must stay for the whole window
ECHO_SILENCE = 0.25  # s; a sign leaves the radar's beam as we near it, and a vehicle does not


def echo_ceiling(scene: Scene, rows: Ints) -> Ints:
    """The highest level that each of these echoes may have.

    A vehicle stays squarely in the path, is seen early, and has no traffic driving on beyond it.
    """
    near, samples = approach(scene), scene.users.samples[rows]
    _, lateral = near.path.locate(scene.users.positions[rows])
    real = np.arange(HISTORY_SAMPLES, 0, -1) <= samples[:, None]
    astray = (np.abs(lateral) > ECHO_OFFSET) & real
    traffic = (near.speed > ROLLING_SPEED) & (np.abs(near.lateral) < near.reach)
    likely = ~astray[:, -ECHO_FRAMES:].any(1) & (samples >= ECHO_FRAMES)
    likely &= scene.users.time_since_measured[rows] < ECHO_SILENCE
    likely &= near.gap[rows] > near.gap[traffic].max(initial=-np.inf)
    closing = near.path.speed - near.speed[rows]
    first_gap = near.gap[rows] + closing * FRAME * samples
    early = ~astray.any(1) & ((samples == HISTORY_SAMPLES) | (first_gap > ECHO_RANGE))
    ceiling: Ints = np.where(likely, np.where(early | (closing < ECHO_SPEED), Level.HIGH, Level.MEDIUM), Level.LOW)
    return ceiling
