"""Labels, windows and training as Guo et al. describe them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.signal import savgol_filter
from torch import nn

from cutin_prediction.hindsight import CUT_IN_DEPTH
from cutin_prediction.paper_features import FEATURES, HALF_WIDTH, ORDER, from_motion, savitzky_golay
from drive_logs.passages import Passage, escorted
from model_training.cut_in.networks import PaperNetwork
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.predictions import Intent
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES

STRIDE = HISTORY_SAMPLES // 2  # frames: 0.96 s
LEARNING_RATE = 7e-4
BATCH = 64
MOVING = 0.1  # m/s towards the line
LATERAL = np.isin(FEATURES, ("y", "lateral_speed", "heading", "heading_rate", "delta_y"))


@dataclass(frozen=True, eq=False)
class Windows(Table):
    features: Floats  # N x 48 x 8
    intent: Ints  # of each window's last frame
    across: Mask  # the vehicle has crossed the line by then
    group: Ints

    def with_mirror_images(self) -> "Windows":
        mirrored = np.where(LATERAL, -self.features, self.features)
        return Windows.stacked([self, replace(self, features=mirrored, intent=Intent.RIGHT_KEEP - self.intent)])

    def balanced(self, rng: np.random.Generator) -> "Windows":
        """All the cut-ins, and as many lane keepers. With mirror images, all four classes are then equal."""
        cuts_in = self.cuts_in
        keepers = rng.permutation(np.flatnonzero(~cuts_in))[: cuts_in.sum()]
        return self.take(np.concatenate([np.flatnonzero(cuts_in), keepers]))

    @property
    def cuts_in(self) -> Mask:
        return np.isin(self.intent, (Intent.LEFT_CUT_IN, Intent.RIGHT_CUT_IN))


def smoothed(values: Floats, derivative: int = 0) -> Floats:
    """Centred, so it reads 0.4 s of the future. Frames run along the last axis."""
    result: Floats = savgol_filter(values, 2 * HALF_WIDTH + 1, ORDER, deriv=derivative, delta=FRAME)
    return result


def cutting_in(gap: Floats) -> Mask:
    """For each frame of one track: it lies between the sharpest bend towards the line and the sharpest one after it."""
    gap, slope, bend = (smoothed(gap, derivative) for derivative in range(3))
    curvature = bend / (1 + slope**2) ** 1.5
    label = np.zeros(len(gap), bool)
    pauses = np.concatenate([[0], np.flatnonzero(slope > -MOVING), [len(gap)]])
    for crossing in np.flatnonzero((gap[1:] < 0) & (gap[:-1] >= 0)) + 1:
        inside = gap[crossing:][np.logical_and.accumulate(gap[crossing:] < 0)]
        if inside.min() <= -CUT_IN_DEPTH:
            first, last = pauses[pauses < crossing].max(), pauses[pauses > crossing].min()
            label[first + curvature[first:crossing].argmin() : crossing + curvature[crossing:last].argmax() + 1] = True
    return label


def intents(side: Ints | int, cuts_in: Mask) -> Ints:
    from_left = np.where(cuts_in, Intent.LEFT_CUT_IN, Intent.LEFT_KEEP)
    return np.where(np.greater(side, 0), from_left, Intent.RIGHT_KEEP - from_left)


def recorded_windows(passages: Sequence[Passage], rng: np.random.Generator, *, causal: bool) -> Windows:
    """From the recorded positions. Unless `causal`, each whole track is smoothed before it is cut into windows."""
    parts = []
    for passage in passages:
        for drive in escorted(passage, rng, both_sides=True, after=3.0):
            t = np.arange(0, drive.t[-1], FRAME)
            side, line, width = passage.line_towards(drive)
            paths = np.concatenate([drive.position_at(t)[:, 0], drive.ego_at(t)[:, :2]], 1).T
            paths[1::2] -= line
            if causal:
                motion = [_windows(paths) @ fit for fit in savitzky_golay()]
            else:
                motion = [_windows(smoothed(paths, derivative)) for derivative in range(3)]
            gap = side * paths[1]
            cuts_in, gap = _windows(cutting_in(gap))[:, -1], _windows(gap)[:, -1]
            windows = Windows(from_motion(*motion), intents(side, cuts_in), gap < 0, np.full(len(gap), passage.vehicle))
            parts.append(windows.take(cuts_in | ((gap >= 0) & (gap < width))))
    return Windows.stacked(parts)


def _windows(values: NDArray[Any]) -> NDArray[Any]:
    return sliding_window_view(values, HISTORY_SAMPLES, axis=-1)[..., ::STRIDE, :]


def fit_paper(network: PaperNetwork, windows: Windows, steps: int, rng: np.random.Generator) -> None:
    features, intent = torch.from_numpy(windows.features), torch.from_numpy(windows.intent).long()
    network.mean, network.scale = features.mean((0, 1)), features.std((0, 1))
    optimiser = torch.optim.Adam(network.train().parameters(), LEARNING_RATE, fused=True)
    for rows in torch.from_numpy(rng.integers(len(windows), size=(steps, BATCH))):
        loss = nn.functional.cross_entropy(network.logits(features[rows]), intent[rows])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    network.eval()
