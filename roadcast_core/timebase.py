"""The time grids that all stages share. A stamp is an integer of nanoseconds, a duration a float of seconds."""

import numpy as np

SECOND = 1_000_000_000
FRAME_NS = 40_000_000
FRAME = FRAME_NS / SECOND

HISTORY_SAMPLES = 48
HISTORY_TIMES = (np.arange(HISTORY_SAMPLES) - (HISTORY_SAMPLES - 1)) * FRAME

PATH_STEP = 0.5
PATH_POINTS = 11
PATH_TIMES = np.arange(PATH_POINTS) * PATH_STEP

NO_TIME = -1.0  # published where a time does not apply
