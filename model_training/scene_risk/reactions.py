"""Labels by hindsight: a frame's level is the severity of the braking that follows it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model_training.scene_risk.frames import MOVING_SPEED, STEP, Frames
from risk_assessment.graphs import SCORED_SPEED
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.predictions import Level

FIRM, HARD = 2.5, 4.0  # m/s^2 of braking that make a frame MEDIUM and HIGH
LEAD = 1.5  # s within which that braking follows
AFTERMATH = 3.0  # s after hard braking, which teach nothing about foresight
UNSURE = 4.0  # s; hard braking between LEAD and this far ahead may or may not show yet

STRETCH = 2.5  # s; detections and false alarms are counted by stretches this long
WARNING = 0.5  # s from the end of a conflict's stretch to the hard braking
QUIET = 3.0  # s without hard braking after an ordinary stretch
WARM_UP = 2.0  # s
NO_STRETCH = -1


@dataclass(frozen=True, eq=False)
class Reactions(Table):
    """One row for each row of `Frames`."""

    level: Ints
    foreseeing: Mask  # the ego moves, and has not just braked hard
    teaches: Mask  # and the label is not in doubt
    braking_ahead: Floats  # N x 2: the hardest braking in the next 2 s and 3 s
    stretch: Ints  # numbered within the drive, or NO_STRETCH
    conflict: Mask  # its stretch comes before hard braking; the others are ordinary driving


def reactions(frames: Frames, t: Floats, braking: Floats, conflicts: Floats, ordinary: Mask) -> Reactions:
    """For one unbroken drive.

    `conflicts` are the times at which hard braking for something ahead began, and `ordinary` marks the frames that may
    count as ordinary driving.
    """
    hard = np.r_[-np.inf, t[braking > HARD], np.inf]
    following = np.searchsorted(hard, t)
    until, since = hard[following] - t, t - hard[following - 1]
    worst = _worst(braking, LEAD)
    foreseeing = (frames.speed > SCORED_SPEED) & (since > AFTERMATH) & (until > 0) & frames.fresh
    known = np.r_[conflicts, np.inf]
    before = known[np.searchsorted(known, t)] - t
    level = np.where(before <= LEAD, Level.HIGH, np.searchsorted([FIRM, HARD], worst))

    stretch, conflict, length = np.full(len(t), NO_STRETCH), np.zeros(len(t), bool), round(STRETCH / STEP)
    for first in range(round(WARM_UP / STEP), len(t) - length, length):
        rows = slice(first, first + length)
        if (ordinary[rows] & (until[rows] > QUIET)).all() and frames.speed[rows].mean() > MOVING_SPEED:
            stretch[rows] = first
    for number, onset in enumerate(conflicts):
        late = np.arange(len(t)) - np.searchsorted(t, onset - WARNING - 1e-6)
        inside = (late > -length) & (late <= 0)
        stretch[inside], conflict[inside] = len(t) + number, True
    return Reactions(
        level=level,
        foreseeing=foreseeing,
        teaches=foreseeing & ((before <= LEAD) | ((until > UNSURE) & ordinary)),
        braking_ahead=np.stack([_worst(braking, 2.0), _worst(braking, 3.0)], 1),
        stretch=stretch,
        conflict=conflict,
    )


def hard_onsets(t: Floats, braking: Floats) -> Floats:
    """When hard braking began, after at least AFTERMATH seconds without any."""
    hard = t[braking > HARD]
    return hard[np.diff(hard, prepend=t[0]) > AFTERMATH]


def _worst(braking: Floats, span: float) -> Floats:
    count = round(span / STEP)
    worst: Floats = sliding_window_view(np.pad(braking[1:], (0, count), "constant"), count).max(1)
    return worst
