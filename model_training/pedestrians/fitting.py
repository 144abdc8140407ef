"""The training loop."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from tqdm import tqdm

from model_training.pedestrians.interactions import NEIGHBOUR_WIDTH
from model_training.pedestrians.losses import loss
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.samples import Samples
from roadcast_core.arrays import Floats

Batch = dict[str, Tensor]
VECTORS = ("track", "velocity", "neighbour_tracks", "future")
BATCH = 256
CHUNK = 1024  # samples predicted at once
LEARNING_RATE = 6e-3
WARM_UP_STEPS = 30
WEIGHT_DECAY = 0.05
SCALE_SIGMA = 0.1  # of the logarithm of the factor by which a sample is enlarged
NEIGHBOUR_DROPOUT = 0.1


def fit(
    network: SocialLstm,
    samples: Samples,
    weights: Floats,
    steps: float,
    *,
    rate: float = LEARNING_RATE,
    disturb: Callable[[Batch], None] | None = None,
) -> None:
    """Draws samples in proportion to `weights`, with torch's global generator."""
    steps = math.ceil(steps)
    columns = {name: torch.from_numpy(column) for name, column in (samples.inputs | {"future": samples.future}).items()}
    draws = torch.multinomial(torch.from_numpy(np.asarray(weights, float)), steps * BATCH, replacement=True)
    optimisers = _optimisers(network, rate)
    schedules = [LambdaLR(each, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)) for each in optimisers]
    network.train()
    for rows in tqdm(draws.reshape(steps, BATCH), "Training", leave=False, disable=None):
        batch = {name: column[rows] for name, column in columns.items()}
        _vary(batch)
        if disturb:
            disturb(batch)
        future = batch.pop("future")
        network.zero_grad()
        loss(network.mixture(**batch), future, network.design).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
    network.eval()


def _optimisers(network: SocialLstm, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' matrices, where it needs far fewer steps than Adam."""
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for weights in network.parameters():
        (hidden if weights.ndim == 2 and min(weights.shape) >= NEIGHBOUR_WIDTH else rest).append(weights)
    return [
        torch.optim.Muon(hidden, rate, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True),
    ]


def _vary(batch: Batch) -> None:
    """Mirror half the samples, rescale all, and hide a few neighbours."""
    factors = torch.exp(SCALE_SIGMA * torch.randn(BATCH, 1)).repeat(1, 2)
    factors[::2, 1] *= -1
    for name in VECTORS:
        batch[name] *= factors.reshape(BATCH, *[1] * (batch[name].ndim - 2), 2)
    batch["neighbour_kinds"] *= torch.rand_like(batch["neighbour_kinds"]) > NEIGHBOUR_DROPOUT


def predict(network: SocialLstm, samples: Samples) -> list[Floats]:
    """Probabilities, points and spreads, as the exported model gives them."""
    with torch.no_grad():
        parts = [
            network(
                **{name: torch.from_numpy(column[first : first + CHUNK]) for name, column in samples.inputs.items()}
            )
            for first in range(0, len(samples), CHUNK)
        ]
    return [torch.cat(output).numpy() for output in zip(*parts, strict=True)]
