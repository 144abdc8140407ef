"""Labels by hindsight: which route a vehicle took, where along it it was, and by which sector it left a junction."""

from dataclasses import dataclass

import numpy as np

from model_training.vehicles.samples import Samples
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.timebase import PATH_POINTS
from trajectory_prediction.plane import Points
from trajectory_prediction.vehicles.routes import STATIONS, Routes

TIE = 0.2  # m of misfit within which two routes were both taken
CHANGE_MARGIN = 0.3  # m by which a lane change must fit better than keeping the lane
ON_ROUTE = 2.5  # m from its centre at the end, within which a route was followed at all
NO_SECTOR = -1


@dataclass(frozen=True, eq=False)
class Targets(Table):
    taken: Mask  # N x R: the routes that fit best; several where they part only later
    followed: Mask  # N: the best one fits well
    known: Mask  # N x P
    along: Floats  # N x R x P, 0 where unknown
    offset: Floats  # N x R x P


def targets_of(samples: Samples) -> Targets:
    return Targets.stacked([_targets(batch) for batch in samples.batches()])


def exits_taken(samples: Samples) -> Ints:
    """Each mapped sample's sector, or NO_SECTOR where it had no choice or was not seen to make it."""
    return np.concatenate([_exits(batch) for batch in samples.batches()])


def _targets(samples: Samples) -> Targets:
    routes, future = samples.situation.routes, samples.outcomes.future[:, :PATH_POINTS]
    known = np.isfinite(future)
    along, offset = _on_routes(routes, np.nan_to_num(future))
    taken, followed = _best_fits(routes, offset, known)
    along, offset = ((values * known[:, None]).astype(np.float32) for values in (along, offset))
    return Targets(taken, followed | routes.free, known, along, offset)


def _exits(samples: Samples) -> Ints:
    routes, views, future = samples.situation.routes, samples.situation.views, samples.outcomes.future
    assert views is not None
    along, offset = _on_routes(routes, np.nan_to_num(future))
    within_reach = np.where(routes.valid[..., None], along, 0).max(1) < routes.step[:, None] * (STATIONS - 1)
    taken, followed = _best_fits(routes, offset, np.isfinite(future) & within_reach, tie=ON_ROUTE / 2)
    sector = np.take_along_axis(views.sector, taken.argmax(1)[:, None], 1)
    decided = views.has_choice & followed & (~taken | (views.sector == sector)).all(1)
    return np.where(decided, sector[:, 0], NO_SECTOR)


def _on_routes(routes: Routes, points: Points) -> tuple[Floats, Floats]:
    """N x T points as N x R x T distances along each route and offsets from it."""
    apart = points.astype(np.complex64)[:, None, :, None] - routes.centre[:, :, None]
    station = (apart.real**2 + apart.imag**2).argmin(3)
    local = np.take_along_axis(apart, station[..., None], 3)[..., 0]
    along = station * routes.step[:, None, None] + (local * np.take_along_axis(routes.tangent, station, 2).conj()).real
    place, direction = routes.place(np.maximum(along, 0), np.zeros(along.shape))
    rest = (points[:, None] - place) * direction.conj()
    return np.maximum(along, 0) + rest.real, rest.imag


def _best_fits(routes: Routes, offset: Floats, known: Mask, tie: float = TIE) -> tuple[Mask, Mask]:
    last = known.shape[1] - 1 - known[:, ::-1].argmax(1)
    end = np.abs(offset[np.arange(len(last)), :, last])
    mean = (np.abs(offset) * known[:, None]).sum(2) / np.maximum(known.sum(1), 1)[:, None]
    misfit = np.where(routes.valid, end + np.where(routes.change == 0, 0.15 * mean, CHANGE_MARGIN), np.inf)
    taken = misfit <= misfit.min(1, keepdims=True) + tie
    return taken, np.where(taken, end, np.inf).min(1) < ON_ROUTE
