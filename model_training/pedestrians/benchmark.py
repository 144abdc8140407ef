"""The standard ETH/UCY protocol: 8 steps of 0.4 s in, 12 out, each scene predicted by a model of the others."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from drive_logs.datasets import eth_ucy
from drive_logs.drive import Drive
from model_training.pedestrians.design import COMPARED, Design
from model_training.pedestrians.fitting import BATCH, Batch, fit, predict
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.samples import Samples
from model_training.reporting import markdown_table
from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm
from trajectory_prediction.pedestrians.features import LOOK_AHEAD, PERSON, TRAITS, nearest, relative_inputs

SEEN, AHEAD, STEP = 8, 12, 1 / eth_ucy.RATE
STANDARD = Design(
    width=64,
    modes=20, frames=SEEN, frame_time=STEP, frames_per_step=1, neighbour_step_time=2 * STEP,
    steps=AHEAD, step_time=STEP, scored_steps=AHEAD,
)  # fmt: skip
JITTERED_SHARE, MOST_JITTER = 0.4, 0.06  # of the training samples; m, one sigma

TRAINING_STEPS = 900
SHORT = 1 / 3  # of those steps, for the designs that are only compared
PUBLISHED = (  # as the papers' authors or later surveys report them; not measured here
    ("Social LSTM", "1.09/2.35", "0.79/1.76", "0.67/1.40", "0.47/1.00", "0.56/1.17", "0.72/1.54", ""),
    ("Social GAN", "1.13/2.21", "1.01/2.18", "0.60/1.28", "0.42/0.91", "0.52/1.11", "0.74/1.54", "0.58/1.18"),
    ("Trajectron++", "1.02/2.00", "0.33/0.62", "0.53/1.19", "0.44/0.99", "0.32/0.73", "0.53/1.11", "0.32/0.55"),
    ("EqMotion", "0.96/1.92", "0.30/0.58", "0.50/1.10", "0.39/0.86", "0.30/0.68", "0.49/1.03", "0.21/0.35"),
)


def standard_table(data: Path, effort: float, seed: int) -> str:
    benchmark, scenes = Benchmark(list(eth_ucy.drives(data))), list(eth_ucy.TEST_SCENES)
    rows: list[Sequence[str]] = [(f"{name} (published)", *figures) for name, *figures in PUBLISHED]
    rows.append(["Constant velocity", *_cells(np.array([benchmark.constant_velocity(scene) for scene in scenes])), ""])
    runs = [(STANDARD.varied(*choice), SHORT, ", short") for choice in COMPARED]
    for design, share, note in tqdm([*runs, (STANDARD, 1.0, "")], "ETH/UCY", leave=False, disable=None):
        errors = np.array([benchmark.learned(scene, design, effort * share, seed) for scene in scenes])
        rows.append([design.title + note, *_cells(errors[:, 0]), _cells(errors[:, 1])[-1] if design.modes > 1 else ""])
    return markdown_table(["ADE/FDE, m", *scenes, "Mean", "Best of 20, mean"], rows)


def _cells(by_scene: Floats) -> list[str]:
    return [*(f"{ade:.2f}/{fde:.2f}" for ade, fde in by_scene), "{:.3f}/{:.3f}".format(*by_scene.mean(0))]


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

    def learned(self, scene: str, design: Design, effort: float, seed: int) -> tuple[Floats, Floats]:
        """Those errors of the likeliest path and of the best, by a network trained on the other scenes."""
        names = [name for name in self._forwards if name not in eth_ucy.TEST_SCENES[scene]]
        parts = [played[name] for played in (self._forwards, self._backwards) for name in names]
        # Two crowded files hold most of the windows, and would otherwise drown the rest.
        weights = np.concatenate([np.full(len(part), len(part) ** -0.5) for part in parts])
        torch.manual_seed(seed)
        network = SocialLstm(design)
        fit(network, Samples.stacked(parts), weights, TRAINING_STEPS * effort, disturb=_jitter)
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
