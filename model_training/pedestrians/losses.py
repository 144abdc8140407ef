"""Apollo's two losses, and the one that ships."""

import math

import torch
from torch import Tensor

from model_training.pedestrians.design import Design
from model_training.pedestrians.network import Mixture, into_frame

LIKELIHOOD_WEIGHT = 0.05  # of the spreads and probabilities, beside errors in metres
BEST_WEIGHT = 2.0  # of the nearest mode's error, beside the likeliest's
LATE_WEIGHT = 0.3  # of a step past the scored ones


def loss(mixture: Mixture, future: Tensor, design: Design) -> Tensor:
    """`future` is N x S x 2, NaN after a recording ends."""
    scored = design.scored_steps
    step_weights = torch.where(torch.arange(design.steps) < scored, 1.0, LATE_WEIGHT) / scored
    weights = future[..., 0].T.isfinite() * step_weights[:, None]
    miss = into_frame(future.nan_to_num(), mixture.forward).permute(1, 2, 0)[:, :, None] - mixture.points
    if design.loss == "gaussian":
        paths = (_log_density(miss, mixture) * weights[:, None]).sum(0) * scored
        return -torch.logsumexp(mixture.log_probabilities + paths, 0).mean() / scored

    squared = miss[:, 0] ** 2 + miss[:, 1] ** 2
    errors = squared if design.loss == "mse" else torch.sqrt(squared + 1e-4)
    costs = (errors * weights[:, None]).sum(0) / 2 + errors[scored - 1]
    best, winner = costs.min(0)
    # The paths are placed by their errors alone; the likelihood then fits the spreads and probabilities around them.
    density = _log_density(miss.detach(), mixture)
    of_mixture = torch.logsumexp(mixture.log_probabilities + density, 1)
    of_winner = density.gather(1, winner.expand(design.steps, 1, -1))[:, 0]
    likelihood = ((of_mixture + of_winner / 2) * weights).sum(0) + mixture.log_probabilities.gather(0, winner[None])[0]
    return (costs[0] + BEST_WEIGHT * best - LIKELIHOOD_WEIGHT * likelihood).mean()


def _log_density(miss: Tensor, mixture: Mixture) -> Tensor:
    """S x M x N, of each mode's bivariate Gaussian."""
    a, b = (miss / mixture.sigmas).unbind(1)
    unexplained = 1 - mixture.rho**2
    radius = (a * a - 2 * mixture.rho * a * b + b * b) / unexplained
    area = mixture.sigmas[:, 0] * mixture.sigmas[:, 1] * torch.sqrt(unexplained)
    return -radius / 2 - torch.log(2 * math.pi * area)
