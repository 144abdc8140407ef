"""The standard ETH/UCY protocol: 8 steps of 0.4 s in, 12 out, each scene predicted by a model of the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from drive_logs.datasets import eth_ucy
from drive_logs.drive import Drive
from model_training.pedestrians.design import Design
from model_training.pedestrians.fitting import BATCH, Batch, fit, predict
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.samples import Samples
from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm
from trajectory_prediction.pedestrians.features import LOOK_AHEAD, PERSON, TRAITS, nearest, relative_inputs

SEEN, AHEAD, STEP = 8, 12, 1 / eth_ucy.RATE
STANDARD = Design(
    modes=20, frames=SEEN, frame_time=STEP, frames_per_step=1, neighbour_step_time=2 * STEP,
    steps=AHEAD, step_time=STEP, scored_steps=AHEAD,
)  # fmt: skip
JITTERED_SHARE, MOST_JITTER = 0.4, 0.06  # of the training samples; m, one sigma


def windows(drive: Drive, clip: int) -> Samples:
    """Every person who is present for 20 steps on end, with neighbours known only from the first 8."""
    parts = []
    for now in range(SEEN - 1, len(drive.t) - AHEAD):
        present = np.isfinite(drive.position[now - 1 : now + 1, :, 0]).all(0)
        window = drive.position[now - SEEN + 1 : now + AHEAD + 1, present].swapaxes(0, 1)
        rows = np.flatnonzero(np.isfinite(window).all((1, 2)))
        if not len(rows):
            continue
        past, velocity = window[:, :SEEN].copy(), (window[:, SEEN - 1] - window[:, SEEN - 2]) / STEP
        for back in range(SEEN - 3, -1, -1):
            past[:, back] = np.where(np.isnan(past[:, back]), past[:, back + 1] - velocity * STEP, past[:, back])
        kinds = np.full(len(past), PERSON)
        neighbours = nearest(past[:, -1] + LOOK_AHEAD * velocity, kinds, rows)
        traits = np.zeros((len(rows), len(TRAITS)))
        inputs = relative_inputs(past[rows], velocity[rows], traits, past[:, 1::2], kinds, neighbours)
        future = (window[rows, SEEN:] - past[rows, -1:]).astype(np.float32)
        parts.append(Samples(**inputs.columns(), future=future, clip=np.full(len(rows), clip)))
    return Samples.stacked(parts)


class Benchmark:
    def __init__(self, drives: Sequence[Drive]) -> None:
        self._forwards = {drive.name: windows(drive, clip) for clip, drive in enumerate(drives)}
        self._backwards = {
            drive.name: windows(replace(drive, position=drive.position[::-1]), clip)
            for clip, drive in enumerate(drives)
        }

    def test_set(self, scene: str) -> Samples:
        return Samples.stacked([self._forwards[name] for name in eth_ucy.TEST_SCENES[scene]])

    def constant_velocity(self, scene: str) -> Floats:
        """Mean and final displacement error."""
        test = self.test_set(scene)
        return _errors(test.velocity[:, None, None] * STEP * np.arange(1, AHEAD + 1)[:, None], test)

    def learned(self, scene: str, design: Design, steps: int, seed: int) -> tuple[Floats, Floats]:
        """Those errors of the likeliest path and of the best, by a network trained on the other scenes."""
        names = [name for name in self._forwards if name not in eth_ucy.TEST_SCENES[scene]]
        parts = [played[name] for played in (self._forwards, self._backwards) for name in names]
        # Two crowded files hold most of the windows, and would otherwise drown the rest.
        weights = np.concatenate([np.full(len(part), len(part) ** -0.5) for part in parts])
        torch.manual_seed(seed)
        network = SocialLstm(design)
        fit(network, Samples.stacked(parts), weights, steps, disturb=_jitter)
        test = self.test_set(scene)
        _, points, _ = predict(network, test)
        return _errors(points[:, :1], test), _errors(points, test)


def _errors(points: Floats, test: Samples) -> Floats:
    """As is usual, the best mode is chosen for each of the two errors."""
    errors = norm(points - test.future[:, None])
    return np.array([errors.mean(2).min(1).mean(), errors[..., -1].min(1).mean()])


def _jitter(batch: Batch) -> None:
    """Some scenes were annotated with splines and some frame by frame, so the network has to tell which it sees."""
    sigma = MOST_JITTER * torch.rand(BATCH, 1, 1) * (torch.rand(BATCH, 1, 1) < JITTERED_SHARE)
    track = batch["track"] + sigma * torch.randn_like(batch["track"])
    now = track[:, -1:]
    batch["track"], batch["future"] = track - now, batch["future"] - now
    batch["neighbour_tracks"] -= now[:, None]
    batch["velocity"] = -batch["track"][:, -2] / STEP
