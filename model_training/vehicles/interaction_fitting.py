"""Learns the three cost weights with Apollo's hinge loss: what a driver did should cost less than the samples."""

from collections.abc import Sequence

import numpy as np
import torch

from model_training.vehicles.optimiser import descend
from model_training.vehicles.samples import Samples
from model_training.vehicles.targets import targets_of
from roadcast_core.arrays import Floats
from trajectory_prediction.vehicles.drivable import made_drivable
from trajectory_prediction.vehicles.interaction import COST_TERMS, cost_terms
from trajectory_prediction.vehicles.profiles import sampled_profiles

MARGIN = 0.1  # it also sets the scale of a cost, and so how far one moves a probability
STEPS = 300


def fit_cost_weights(groups: Sequence[Samples]) -> list[float]:
    """By COST_TERMS. The samples have whole futures."""
    excess = torch.from_numpy(np.concatenate([_excess(samples) for samples in groups]))
    log_weights = torch.nn.ParameterList([torch.zeros(len(COST_TERMS))])
    descend(log_weights, lambda: torch.relu(excess @ log_weights[0].exp() + MARGIN).mean(), STEPS, 0.1)
    weights: list[float] = log_weights[0].exp().tolist()
    return weights


def _excess(samples: Samples) -> Floats:
    """Each term for the true path, less the same for each sampled trajectory of each route."""
    situation, targets = samples.situation, targets_of(samples)
    routes, ego = situation.routes, situation.ego.centre
    sampled = made_drivable(sampled_profiles(situation.movers, routes, routes.valid.astype(float)), situation)
    actual = cost_terms(routes, np.maximum(targets.along, 0)[:, :, None], targets.offset[:, :, None], ego)
    actual = actual[np.arange(len(samples)), targets.taken.argmax(1)]
    excess: Floats = (actual[:, None] - cost_terms(routes, sampled.along, sampled.offset, ego))[routes.valid]
    return excess
