"""A network's errors at 3 s beside constant velocity's, and how honest its uncertainty is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Categorical, Distribution, MixtureSameFamily, MultivariateNormal

from model_training.pedestrians.design import Design
from model_training.pedestrians.fitting import CHUNK, predict
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.samples import Samples
from model_training.reporting import Estimate, bootstrap, markdown_table
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import norm
from roadcast_core.timebase import FRAME

LAST = Design.scored_steps - 1
HORIZON = Design.scored_steps * Design.step_time
LOOK_BACKS = (2, 5, 10, 20, 30, 47)  # frames
ELLIPSE_90 = -2 * np.log(0.1)  # squared Mahalanobis radius
DRAWS = 200


@dataclass(frozen=True, eq=False)
class Scores(Table):
    clip: Ints
    constant: Floats  # N: constant velocity's error
    errors: Floats  # N x M
    probabilities: Floats  # N x M
    in_nearest_ellipse: Mask  # N
    region: Floats  # N: the probability of the smallest region of the whole mixture that holds the truth

    def against_constant(self, errors: Floats) -> Estimate:
        return bootstrap(lambda rows: errors[rows].mean() / self.constant[rows].mean(), self.clip)


def scored(network: SocialLstm, samples: Samples) -> Scores:
    probabilities, points, spread = predict(network, samples)
    truth, points, spread = samples.future[:, LAST], points[:, :, LAST], spread[:, :, LAST]
    # The baseline gets whichever velocity suits these very samples best.
    velocities = [samples.velocity, *(-samples.track[:, -1 - back] / (back * FRAME) for back in LOOK_BACKS)]
    constant = min((norm(truth - HORIZON * velocity) for velocity in velocities), key=lambda errors: errors.mean())

    sigma_x, sigma_y, rho = np.moveaxis(spread, -1, 0)
    root = np.stack([sigma_x, 0 * rho, rho * sigma_y, np.sqrt(1 - rho**2) * sigma_y], -1).reshape(*rho.shape, 2, 2)
    misses = truth[:, None] - points
    radii, errors = norm(np.linalg.solve(root, misses[..., None])[..., 0]), norm(misses)
    inside = radii[np.arange(len(truth)), errors.argmin(1)] ** 2 < ELLIPSE_90

    torch.manual_seed(0)
    chunks = (torch.split(torch.from_numpy(column), CHUNK) for column in (probabilities, points, root, truth))
    region = torch.cat([_region(*chunk) for chunk in zip(*chunks, strict=True)]).numpy()
    return Scores(samples.clip, constant, errors, probabilities, inside, region)


def _region(probabilities: Tensor, points: Tensor, root: Tensor, truth: Tensor) -> Tensor:
    mixture: Distribution = MixtureSameFamily(Categorical(probabilities), MultivariateNormal(points, scale_tril=root))
    denser: Tensor = mixture.log_prob(mixture.sample((DRAWS,))) > mixture.log_prob(truth)
    return denser.float().mean(0)


def score_table(scores: Mapping[str, Scores]) -> str:
    header = (
        "", "Samples (clips)", "Constant velocity, m", "Likeliest path / that", "Best path / that",
        "In the nearest path's 90% ellipse", "In the mixture's 50% and 90% regions",
    )  # fmt: skip
    rows = [
        (
            name,
            f"{len(each)} ({len(np.unique(each.clip))})",
            each.constant.mean(),
            each.against_constant(each.errors[:, 0]),
            each.against_constant(each.errors.min(1)),
            f"{each.in_nearest_ellipse.mean():.0%}",
            f"{(each.region < 0.5).mean():.0%}, {(each.region < 0.9).mean():.0%}",
        )
        for name, each in scores.items()
    ]
    return markdown_table(header, rows)
