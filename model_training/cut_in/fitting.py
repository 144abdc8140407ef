"""Fits the shipped kind of network."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from cutin_prediction.estimators import HORIZONS
from cutin_prediction.hindsight import UNKNOWN_TAIL
from model_training.cut_in.examples import CHUNK, Examples
from model_training.cut_in.networks import Ensemble, crossed_by
from roadcast_core.arrays import Floats, Ints, Table

BATCH = 256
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
    group: Ints

    @classmethod
    def of(cls, examples: Examples, overtaking_side: str, weight: float = 1.0) -> "Lessons":
        inputs, seen, time = (
            examples.network_inputs(overtaking_side),
            examples.seen,
            examples.hindsight.time_to_crossing,
        )
        crosses = time <= HORIZONS[-1]
        doubtful = (seen.gap < NEAR_LINE) | (seen.gaps.max(1) - seen.gap > APPROACH)
        draws = np.select([crosses, doubtful], [CROSSING_DRAWS, DOUBTFUL_DRAWS], 1.0)
        known = crosses | (examples.hindsight.time_left > UNKNOWN_TAIL) | (seen.gap > seen.lane_width / 2)
        lessons = cls(inputs["steps"], inputs["context"], time, draws, np.full(len(time), weight), examples.group)
        return lessons.take(known & (examples.truth.gap >= 0) & examples.truth.steady)


def fit(network: Ensemble, lessons: Lessons, steps: int, learning_rate: float, rng: np.random.Generator) -> None:
    crossed = torch.from_numpy(lessons.time_to_crossing[:, None] <= HORIZONS).float()
    windows, context = torch.from_numpy(lessons.steps), torch.from_numpy(lessons.context)
    chance = lessons.draws * lessons.weight
    weight = torch.from_numpy(1 / lessons.draws).float()
    for member in network.train().members:
        optimiser = torch.optim.AdamW(member.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps)
        for rows in torch.from_numpy(rng.choice(len(lessons), (steps, BATCH), p=chance / chance.sum())):
            predicted = crossed_by(member(windows[rows], context[rows])).clamp(1e-6, 1 - 1e-6)
            loss = nn.functional.binary_cross_entropy(predicted, crossed[rows], weight[rows, None])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
    network.eval()


@torch.no_grad()
def predicted(network: nn.Module, *inputs: Floats) -> Floats:
    chunks = zip(*(torch.from_numpy(values).split(CHUNK // 10) for values in inputs), strict=True)
    return np.concatenate([network.eval()(*chunk).numpy() for chunk in chunks])
