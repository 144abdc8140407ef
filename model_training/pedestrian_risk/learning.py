"""Clusters encounters, orders the clusters by danger, and fits the classifier that runs in the node."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from model_training.clustering import Sweep, sweep
from model_training.export import export
from model_training.pedestrian_risk.data import Samples
from risk_assessment.holding import RAISED
from risk_assessment.pedestrian_classifier import NAME
from risk_assessment.pedestrian_features import FEATURES, LATER, PAPER_FEATURES, SOON, TIME_BLUR
from roadcast_core.arrays import Floats, Ints
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import Level

CLUSTERED = 2000  # samples; the kernel methods are quadratic or worse
COUNTS = range(3, 11)
MEETING_WEIGHT = 5.0  # of each meeting probability against one of the paper's 30 features
HIT_SHARE = 0.5  # of a cluster's people: hit soon makes it HIGH, and hit at all MEDIUM
MIN_HITS = 100  # samples
NOISE, SMOOTHING = 0.1, 0.01  # both keep the odds gradual, so that the sensitivity parameter has something to move
HIDDEN, STEPS, LEARNING_RATE = 24, 500, 2e-2


class LevelNetwork(nn.Sequential):
    """Features to the log odds of MEDIUM or more, and of HIGH."""

    def __init__(self) -> None:
        super().__init__(nn.Linear(len(FEATURES), HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, len(RAISED)))


@dataclass(frozen=True, eq=False)
class Learned:
    samples: Samples  # those that were clustered
    sweep: Sweep
    cluster: Ints
    hit_soon: Floats  # for each cluster, the share hit within SOON seconds
    hit_later: Floats
    cluster_level: Ints
    network: nn.Module

    def levels(self, features: Floats) -> Ints:
        with torch.no_grad():
            levels: Ints = (self.network(torch.from_numpy(features)) > 0).sum(1).numpy()
        return levels

    def save(self, path: Path) -> None:
        example = {"features": torch.from_numpy(self.samples.features[:2])}
        settings = {"cluster_levels": self.cluster_level.tolist()}
        export(self.network, example, ("log_odds",), path, name=NAME, features=FEATURES, settings=settings)


def learn(samples: Samples, method: str, seed: int, meeting: bool = True) -> Learned:
    """Without `meeting` it sees the paper's features alone."""
    if (hits := int((samples.hit_time <= SOON).sum())) < MIN_HITS or len(samples) < 2 * MIN_HITS:
        raise RoadcastError(
            f"The drives hold {len(samples)} samples of people, {hits} of them on a collision course; pedestrian risk "
            f"needs at least {2 * MIN_HITS} and {MIN_HITS} (five a second for each person)."
        )
    samples = samples.take(_balanced(samples, np.random.default_rng(seed)))
    weights = np.where(np.arange(len(FEATURES)) < len(PAPER_FEATURES), 1, MEETING_WEIGHT * meeting).astype(np.float32)
    found = sweep(samples.features * weights, method, COUNTS, seed)
    cluster = found.labels[COUNTS.index(chosen_count(found))]
    soon, later = (
        np.bincount(cluster, samples.hit_time <= limit) / np.bincount(cluster) for limit in (SOON + TIME_BLUR, LATER)
    )
    level = np.where(soon >= HIT_SHARE, Level.HIGH, later >= HIT_SHARE)
    network = _classifier(samples.features * (weights > 0), level[cluster], seed)
    network[0].weight.data *= torch.from_numpy(weights > 0)  # type: ignore[operator]
    return Learned(samples, found, cluster, soon, later, level, network)


def votes(found: Sweep) -> dict[str, int]:
    best = {"AIC": found.aic.argmin(), "BIC": found.bic.argmin(), "silhouette": found.silhouette.argmax()}
    return {criterion: found.counts[int(index)] for criterion, index in best.items()}


def chosen_count(found: Sweep) -> int:
    return sorted(votes(found).values())[1]


def _balanced(samples: Samples, rng: np.random.Generator) -> Ints:
    """Half of the rows are people who might be met, so that a day of pavements does not crowd their clusters out."""
    might = samples.features[:, FEATURES.index("met")] > 0.05
    return np.concatenate([rng.permutation(np.flatnonzero(side))[: CLUSTERED // 2] for side in (might, ~might)])


def _classifier(features: Floats, level: Ints, seed: int) -> LevelNetwork:
    torch.manual_seed(seed)
    network = LevelNetwork()
    inputs, targets = (
        torch.from_numpy(features),
        torch.tensor(level[:, None] >= RAISED).float().clamp(SMOOTHING, 1 - SMOOTHING),
    )
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1)
    for _ in range(STEPS):
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(inputs + NOISE * torch.randn_like(inputs)), targets
        )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return network.eval()
