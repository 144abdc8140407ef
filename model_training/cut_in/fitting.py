"""Fits the shipped kind of network."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from cutin_prediction.estimators import HORIZONS, MODEL_NAME, summarised
from cutin_prediction.features import FEATURES
from cutin_prediction.hindsight import UNKNOWN_TAIL
from model_training.cut_in.examples import CHUNK, Examples
from model_training.cut_in.networks import Ensemble, crossed_by
from model_training.cut_in.scoring import Curve
from model_training.export import export
from roadcast_core.arrays import Floats, Ints, Table

BATCH = 256
FEWEST_STEPS = 10
WEIGHT_DECAY = 0.1
CROSSING_DRAWS, DOUBTFUL_DRAWS = 8.0, 4.0  # how much oftener than a plain lane keeper such a row is drawn
NEAR_LINE = 1.2  # m
APPROACH = 0.3  # m within the window


@dataclass(frozen=True, eq=False)
class Lessons(Table):
    """The rows of some examples that have a label."""

    steps: Floats
    context: Floats
    time_to_crossing: Floats
    draws: Floats  # rare rows are drawn oftener and weigh less to match, so probabilities stay those of the road
    weight: Floats
    fold: Ints

    @classmethod
    def of(cls, examples: Examples, fold: Ints, overtaking_side: str, weight: float = 1.0) -> "Lessons":
        inputs, seen, time = (
            examples.network_inputs(overtaking_side),
            examples.seen,
            examples.hindsight.time_to_crossing,
        )
        crosses = time <= HORIZONS[-1]
        doubtful = (seen.gap < NEAR_LINE) | (seen.gaps.max(1) - seen.gap > APPROACH)
        draws = np.select([crosses, doubtful], [CROSSING_DRAWS, DOUBTFUL_DRAWS], 1.0)
        known = crosses | (examples.hindsight.time_left > UNKNOWN_TAIL) | (seen.gap > seen.lane_width / 2)
        lessons = cls(inputs["steps"], inputs["context"], time, draws, np.full(len(time), weight), fold)
        beside = (examples.truth.gap >= 0) & (seen.gap < seen.lane_width)
        return lessons.take(known & beside & examples.trusted)

    @property
    def odds(self) -> float:
        """Of a row being followed by a crossing."""
        share = float(np.mean(self.time_to_crossing <= HORIZONS[-1]))
        return share / (1 - share)

    def with_odds(self, odds: float) -> "Lessons":
        factor = np.where(self.time_to_crossing <= HORIZONS[-1], odds / self.odds, 1)
        return replace(self, weight=self.weight * factor)


def fitted(start: Ensemble, lessons: Lessons, steps: int, learning_rate: float, rng: np.random.Generator) -> Ensemble:
    network, steps = deepcopy(start), max(steps, FEWEST_STEPS)
    crossed = torch.from_numpy(lessons.time_to_crossing[:, None] <= HORIZONS).float()
    windows, context = torch.from_numpy(lessons.steps), torch.from_numpy(lessons.context)
    chance = lessons.draws * lessons.weight
    weight = torch.from_numpy(1 / lessons.draws).float()
    for member in network.train().members:
        optimiser = torch.optim.AdamW(member.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps)
        for rows in torch.from_numpy(rng.choice(len(lessons), (steps, BATCH), p=chance / chance.sum())):
            crossing = crossed_by(member(windows[rows], context[rows])).clamp(1e-6, 1 - 1e-6)
            loss = nn.functional.binary_cross_entropy(crossing, crossed[rows], weight[rows, None])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
    return network.eval()


@torch.no_grad()
def predicted(network: nn.Module, *inputs: Floats) -> Floats:
    chunks = zip(*(torch.split(torch.from_numpy(values), CHUNK) for values in inputs), strict=True)
    return np.concatenate([network.eval()(*chunk).numpy() for chunk in chunks])


def out_of_fold(
    networks: Mapping[int, Ensemble], examples: Examples, fold: Ints, overtaking_side: str
) -> tuple[Floats, Floats]:
    """Each row's probability and time, by the network that was trained without its fold."""
    inputs = examples.network_inputs(overtaking_side).values()
    crossed = np.zeros((len(examples), len(HORIZONS)), np.float32)
    for number in np.unique(fold):
        rows = fold == number
        crossed[rows] = predicted(networks[number], *(values[rows] for values in inputs))
    return summarised(crossed)


def save(network: Ensemble, lessons: Lessons, curve: Curve, path: Path) -> None:
    example = {"steps": torch.from_numpy(lessons.steps[:2]), "context": torch.from_numpy(lessons.context[:2])}
    export(
        network, example, ["crossed_by"], path, name=MODEL_NAME, features=FEATURES, settings={"operating_curve": curve}
    )
