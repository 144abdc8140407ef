"""People in tracked scenes, with what hindsight says: would the ego have hit them, had it kept its speed and lane?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from drive_logs.sensors import NOISY, sense
from model_training.futures import with_futures
from model_training.pedestrian_risk.staging import staged
from model_training.recordings import prepared
from model_training.request import Request
from risk_assessment.pedestrian_features import LATER, encounters
from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.combine import combine
from roadcast_core.errors import RoadcastError
from roadcast_core.kinematic_floor import MIN_EXISTENCE, PERSON_MARGIN, floor_levels
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from roadcast_core.swept_path import NEVER, STANDING_SPEED, approach
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import read_arrivals
from scene_fusion.fusion import track
from trajectory_prediction.predictor import TrajectoryPredictor

STRIDE = 5  # frames from one sample to the next
TIMES = np.linspace(0, LATER, 21)
DRIVES = 60
BLOCK = 20  # s of a bag that form one group


@dataclass(frozen=True, eq=False)
class Samples(Table):
    features: Floats  # N x FEATURES
    floor: Ints
    hit_time: Floats  # s until the ego would have hit them, or NEVER
    group: Ints


def load(request: Request) -> tuple[Samples, Samples]:
    """Samples to learn from and to test on. Of a user's bags, every fifth block is for the test."""
    if not request.recordings:
        count = max(round(DRIVES * request.effort), 4)
        return _public(request, count, held_out=False), _public(request, count // 2, held_out=True)
    samples = _joined(part for bag in prepared(from_bag, request.recordings, request) for part in bag)
    tested = np.unique(samples.group, return_inverse=True)[1] % 5 == 4
    return samples.take(~tested), samples.take(tested)


def from_bag(path: Path, number: int, parameters: Parameters) -> list[Samples]:
    parts = observe(track(read_arrivals(path, parameters), parameters), parameters)
    return [replace(part, group=(part.group << 16) + number) for part in parts]


def observe(scenes: Iterable[Scene], parameters: Parameters) -> Iterator[Samples]:
    """People whose track ends before the outcome is known are left out."""
    predictor = TrajectoryPredictor(parameters)
    for scene, futures in with_futures(scenes, TIMES, STRIDE):
        near, rows = (
            approach(scene),
            np.flatnonzero(scene.users.is_vulnerable & (scene.users.existence >= MIN_EXISTENCE)),
        )
        if not len(rows) or near.path.speed < STANDING_SPEED:
            continue
        ahead, lateral = near.path.locate(futures[rows])
        gap = ahead - near.path.speed * TIMES - (ahead[:, 0] - near.gap[rows])[:, None]
        first = np.arange(len(rows)), (gap <= 0).argmax(1)
        reached = gap[first] <= 0
        hit = reached & (np.abs(lateral[first]) < near.reach[rows] + PERSON_MARGIN) & (gap[:, 0] > -near.path.nose / 2)
        cut_ins, trajectories = combine(scene, None, predictor.step(scene))
        yield Samples(
            features=encounters(scene, trajectories.paths, rows).features,
            floor=floor_levels(scene, cut_ins, trajectories)[0][rows],
            hit_time=np.where(hit, TIMES[first[1]], NEVER),
            group=np.full(len(rows), scene.stamp // (BLOCK * SECOND)),
        ).take(reached | np.isfinite(gap[:, -1]))


def _public(request: Request, count: int, held_out: bool) -> Samples:
    rng = np.random.default_rng([request.seed, held_out])
    parameters = Parameters(pedestrians=request.parameters.pedestrians)
    drives = tqdm(staged(request.data, count, held_out, rng), "tracking", count, unit="drive", disable=None)
    return _joined(
        replace(found, group=np.full(len(found), number))
        for number, drive in enumerate(drives)
        for found in observe(track(sense(drive, replace(NOISY, radar=False), rng), parameters), parameters)
    )


def _joined(parts: Iterable[Samples]) -> Samples:
    if not (found := list(parts)):
        raise RoadcastError("The recordings hold no pedestrian or cyclist near a moving ego.")
    return Samples.stacked(found)
