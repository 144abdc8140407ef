"""Samples by source, from the public data sets and simulation or from a user's bags."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from model_training.futures import with_futures
from model_training.recordings import prepared
from model_training.request import Request
from model_training.vehicles.episodes import Source
from model_training.vehicles.samples import FUTURE_TIMES, Glimpse, Samples, glimpses, merged, outcomes_of, surveyed
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import PATH_POINTS
from roadcast_runtime.bag_inputs import read_arrivals
from scene_fusion.fusion import track
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.maps.lanelet2 import read_lanelet2

OWN_DRIVES = "Your drives"
HELD_OUT_EVERY = 5  # of a bag's tracks
CHUNK = 2000  # glimpses of a bag that are surveyed at a time
MAX_SAMPLES = 200_000  # from bags; beyond it they are thinned evenly, which bounds memory
MIN_SAMPLES = 100  # with a whole future

Collection = dict[str, list[Samples]]


def collect(request: Request, sources: Mapping[str, Source], *, held_out_only: bool) -> Collection:
    """The sources stand in where the request has no recordings. The drives do not depend on the request's seed."""
    if request.recordings:
        return {OWN_DRIVES: _from_bags(request)}
    collection = {}
    for name, source in sources.items():
        parts: list[Samples] = []
        episodes = source(request.data, np.random.default_rng(0), held_out_only)
        for number, episode in enumerate(tqdm(episodes, name, unit=" drives", leave=False, disable=None)):
            parts += surveyed(glimpses(episode, np.random.default_rng(number)), episode.lane_map)
        collection[name] = merged(parts)
    return collection


def split(collection: Collection, *, held_out: bool) -> Collection:
    chosen = {name: [s.take(s.outcomes.held_out == held_out) for s in groups] for name, groups in collection.items()}
    return {name: [samples for samples in groups if len(samples)] for name, groups in chosen.items()}


def _from_bags(request: Request) -> list[Samples]:
    kept = _bounded(prepared(_from_bag, request.recordings, request))
    whole = sum(int(np.isfinite(samples.outcomes.future[:, :PATH_POINTS]).all(1).sum()) for samples in kept)
    if whole < MIN_SAMPLES:
        raise RoadcastError(
            f"The recordings hold {whole} samples of a vehicle that was tracked for 5 s more, and at least "
            f"{MIN_SAMPLES} (half a minute of one vehicle) are needed."
        )
    return kept


def _from_bag(bag: Path, number: int, parameters: Parameters) -> list[Samples]:
    lane_map = LaneMap(*read_lanelet2(parameters.map)) if parameters.map.path else None
    seen = _bag_glimpses(bag, number, parameters)
    return _bounded(surveyed(chunk, lane_map) for chunk in iter(lambda: list(islice(seen, CHUNK)), []))


def _bounded(parts: Iterable[list[Samples]]) -> list[Samples]:
    kept: list[Samples] = []
    share, rng = 1.0, np.random.default_rng(0)
    for part in parts:
        kept += [samples.take(rng.random(len(samples)) < share) for samples in part]
        while sum(map(len, kept)) > MAX_SAMPLES:
            kept, share = [samples.take(rng.random(len(samples)) < 0.5) for samples in merged(kept)], share / 2
    return merged([samples for samples in kept if len(samples)])


def _bag_glimpses(bag: Path, number: int, parameters: Parameters) -> Iterator[Glimpse]:
    for scene, future in with_futures(track(read_arrivals(bag, parameters), parameters), FUTURE_TIMES, every=7):
        ids = scene.users.id.astype(np.int64)
        yield scene, outcomes_of(scene, ids + (number << 32), ids % HELD_OUT_EVERY == 0, future, clean=True)
