"""Trains the lane network: cross-entropy for the route, and winner-takes-all for the speed modes along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from model_training.vehicles.lane_network import SPEED, LaneChoiceNetwork, Motion
from model_training.vehicles.optimiser import descend
from model_training.vehicles.samples import Samples
from model_training.vehicles.scales import scales_of
from model_training.vehicles.targets import targets_of
from roadcast_core.timebase import PATH_TIMES
from trajectory_prediction.vehicles.features import HISTORY_FEATURES, LANE_FEATURES, ROUTE_FEATURES, VEHICLE_FEATURES
from trajectory_prediction.vehicles.habits import HABIT_FEATURES
from trajectory_prediction.vehicles.profiles import CENTRAL
from trajectory_prediction.vehicles.traffic_ahead import TRAFFIC_FEATURES

BATCH = 384
STRETCH = 0.15  # sigma of the logarithm of the factor on lengths and speeds along the road
FORGETTING, BLINDING = 0.15, 0.05  # the shares of samples that lose their habits, and the traffic ahead
USUAL_ERROR = torch.tensor(0.3 + 0.35 * PATH_TIMES + 0.1 * PATH_TIMES**2).float()  # m
EMPHASIS = torch.tensor(PATH_TIMES / PATH_TIMES.sum()).float()
SQUARED_UP_TO = {False: 2.0, True: 0.5}  # usual errors, without a map and with; stop-or-go calls for the median
CHOICE_WEIGHT, MODES_WEIGHT, SCATTER_WEIGHT = 1.0, 3.0, 0.1
OFF_ROUTE_WEIGHT = 0.2

_SCALES = {
    "history": scales_of(HISTORY_FEATURES),
    "vehicle": scales_of(VEHICLE_FEATURES),
    "lanes": scales_of(LANE_FEATURES)[..., None],
    "routes": scales_of(ROUTE_FEATURES),
}
Batch = dict[str, Tensor]


@dataclass(frozen=True, eq=False)
class Pool:
    """Labelled samples, and their share of each batch."""

    columns: Batch
    mapped: bool
    share: float

    @classmethod
    def of(cls, samples: Samples, share: float) -> "Pool":
        columns = samples.situation.inputs.columns() | targets_of(samples).columns()
        return cls({name: torch.from_numpy(column) for name, column in columns.items()}, samples.mapped, share)

    def draw(self, count: int) -> Batch:
        rows = torch.randint(len(self.columns["known"]), (count,))
        return {name: column[rows] for name, column in self.columns.items()}


def fit_lanes(network: LaneChoiceNetwork, pools: Sequence[Pool], steps: int, rate: float) -> None:
    total = sum(pool.share for pool in pools)

    def batch_loss() -> Tensor:
        loss = torch.zeros(())
        for mapped in {pool.mapped for pool in pools}:
            parts = [pool.draw(int(np.ceil(BATCH * pool.share / total))) for pool in pools if pool.mapped == mapped]
            batch = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
            _vary(batch, stretch=not mapped)
            loss = loss + _losses(network, batch, mapped).sum() / BATCH
        return loss

    descend(network, batch_loss, steps, rate)


def _vary(batch: Batch, *, stretch: bool) -> None:
    count = len(batch["known"])
    mirrored, factor = torch.rand(count) < 0.5, torch.exp(STRETCH * stretch * torch.randn(count))
    for name, (_, sign, power) in _SCALES.items():
        shape = (count, *[1] * (batch[name].ndim - 1))
        batch[name] *= torch.where(mirrored.reshape(shape), sign, 1) * (1 + power * (factor.reshape(shape) - 1))
    batch["along"] *= factor[:, None, None]
    batch["offset"] *= 1 - 2 * mirrored[:, None, None]
    batch["vehicle"][torch.rand(count) < FORGETTING, -len(HABIT_FEATURES) :] = 0
    batch["routes"][torch.rand(count) < BLINDING, :, -len(TRAFFIC_FEATURES) :] = 0


def _losses(network: LaneChoiceNetwork, batch: Batch, mapped: bool) -> Tensor:
    lanes, routes = batch["lanes"].flatten(0, 1), batch["routes"].flatten(0, 1)
    logits, encodings = network.encode(batch["history"], batch["vehicle"], lanes, routes)
    emphasis = EMPHASIS * batch["known"]
    # A future that ends early has had less time to show a lane change.
    choice = (logits.logsumexp(1) - logits.masked_fill(~batch["taken"], -1e4).logsumexp(1)) * emphasis.sum(1) ** 2

    pick = torch.arange(len(logits)), (batch["taken"] * (1 + torch.rand(logits.shape))).argmax(1)
    motion = network.decode(encodings[pick], batch["vehicle"][:, SPEED], batch["routes"][pick])
    misses = torch.stack(
        [motion.along - batch["along"][pick][:, None], motion.offset - batch["offset"][pick][:, None]], 3
    )
    loss = CHOICE_WEIGHT * choice + _motion_loss(motion, misses, emphasis, SQUARED_UP_TO[mapped])
    return loss * torch.where(batch["followed"], 1, OFF_ROUTE_WEIGHT)


def _motion_loss(motion: Motion, misses: Tensor, emphasis: Tensor, squared_up_to: float) -> Tensor:
    """The central mode learns from every sample; each other one from those that it is nearest to."""
    squared = misses.square().sum(3) / USUAL_ERROR**2
    robust = 2 * squared_up_to * ((squared + squared_up_to**2).sqrt() - squared_up_to)
    errors = (robust * emphasis[:, None]).sum(2)
    winner = (squared.detach() * emphasis[:, None] ** 3).sum(2).argmin(1)
    each = torch.arange(len(winner))
    sigma = motion.sigma[each, winner]
    surprise = (misses[each, winner].detach() / sigma).square().clamp(max=25) / 2 + sigma.log()
    shares = cross_entropy(motion.share_logits, winner, reduction="none") * emphasis.sum(1)
    scatter = shares + (surprise.sum(2) * (emphasis > 0)).mean(1)
    return errors[:, CENTRAL] + MODES_WEIGHT * errors[each, winner] * (winner != CENTRAL) + SCATTER_WEIGHT * scatter
