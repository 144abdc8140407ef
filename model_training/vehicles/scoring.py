"""Errors of the published paths and choices on samples, beside their baselines."""

from dataclasses import dataclass

import numpy as np

from model_training.vehicles.samples import Samples
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.timebase import PATH_POINTS, PATH_STEP
from trajectory_prediction.plane import as_points
from trajectory_prediction.vehicles.features import VEHICLE_FEATURES
from trajectory_prediction.vehicles.predictor import PathMaker
from trajectory_prediction.vehicles.selection import select_paths

SECONDS = np.arange(1, 6)
POINTS = np.round(SECONDS / PATH_STEP).astype(int)
ELLIPSE = -2 * np.log(0.1)  # the squared Mahalanobis radius that holds 90% of a bivariate normal


@dataclass(frozen=True, eq=False)
class Errors(Table):
    """In m, at each of SECONDS; NaN where the future is unknown."""

    vehicle: Ints  # N
    likeliest: Floats  # N x SECONDS
    best: Floats  # N x SECONDS: of the published path that is nearest at that time
    covered: Mask  # N x SECONDS: the truth lies in that path's 90% ellipse
    constant: Floats  # N x SECONDS x look-backs

    def baseline(self, second: int) -> Floats:
        """Constant velocity, with the look-back that suits these samples best."""
        errors = self.constant[:, second - 1]
        return errors[:, np.nanmean(errors, 0).argmin()]


def scorable(samples: Samples, second: int, *, clean: bool, moving: float = 0.0) -> Samples:
    """Vehicles with a whole history, whose future is known that far, and which go at least `moving` m in it."""
    future = samples.outcomes.future
    whole = samples.situation.inputs.vehicle[:, VEHICLE_FEATURES.index("known")] == 1
    goes = np.abs(future[:, POINTS[second - 1]] - future[:, 0]) >= moving
    return samples.take(whole & goes & (samples.outcomes.clean == clean))


def errors_of(maker: PathMaker, groups: list[Samples]) -> Errors:
    return Errors.stacked([_errors(maker, batch) for samples in groups for batch in samples.batches()])


def _errors(maker: PathMaker, samples: Samples) -> Errors:
    paths, truth = (
        select_paths(samples.situation, maker.profiles(samples.situation)),
        samples.outcomes.future[:, :PATH_POINTS][:, POINTS],
    )
    each = np.arange(len(samples))
    misses = truth[:, None] - as_points(paths.points[:, :, POINTS])
    distances = np.where(paths.probabilities[..., None] > 0, np.abs(misses), np.inf)
    nearest = each[:, None], np.nan_to_num(distances).argmin(1), np.arange(len(POINTS))
    sigma_x, sigma_y, rho = np.moveaxis(paths.spread[:, :, POINTS][nearest], -1, 0)
    x, y = misses[nearest].real / sigma_x, misses[nearest].imag / sigma_y
    covered = x * x - 2 * rho * x * y + y * y < ELLIPSE * (1 - rho * rho)
    carried_on = (
        samples.situation.movers.position[:, None, None] + samples.outcomes.velocities[:, None] * SECONDS[:, None]
    )
    likeliest = distances[each, paths.probabilities.argmax(1)]
    return Errors(
        samples.outcomes.vehicle, likeliest, distances[nearest], covered, np.abs(carried_on - truth[..., None])
    )
