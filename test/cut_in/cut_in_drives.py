"""Runs a cut-in predictor over a generated drive, through the real tracker."""

from dataclasses import dataclass

import numpy as np

from cutin_prediction.predictor import CutInPredictor
from drive_logs.sensors import NOISY
from model_training.tracking import tracked
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import CutIns


@dataclass
class Run:
    """Per frame, what was published for the drive's first road user, and whether anyone else was warned of."""

    t: np.ndarray
    first: CutIns
    others_warned: np.ndarray

    def at(self, t):
        return self.first.take(int(np.searchsorted(self.t, t)))

    def lead(self, crossing):
        quiet = self.t[~self.first.warning & (self.t <= crossing)]
        return crossing - quiet[-1]


def frames_of(drive, setup=NOISY):
    return list(tracked(drive, setup, np.random.default_rng(0)))


def run(frames, predictor=None):
    predictor = predictor or CutInPredictor(Parameters())
    first, others = [], []
    for frame in frames:
        cut_ins, is_first = predictor.step(frame.scene), frame.columns() == 0
        first.append(cut_ins.take(is_first) if is_first.any() else CutIns.none(1))
        others.append(cut_ins.warning[~is_first].any())
    return Run(np.array([frame.t for frame in frames]), CutIns.stacked(first), np.array(others))
