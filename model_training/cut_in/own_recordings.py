"""Examples from what a user has: bags, and the NGSIM and highD files as their publishers give them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from drive_logs.datasets import highd, ngsim_export
from drive_logs.datasets.user_csv import find_header
from drive_logs.passages import Passage
from model_training.cut_in.conditions import tracked_under
from model_training.cut_in.examples import Examples
from model_training.cut_in.watching import watched_scenes
from model_training.recordings import prepared
from model_training.request import Request
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_runtime.bag_inputs import read_arrivals
from scene_fusion.fusion import track

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
TABLE_HOURS = 10.0  # of passages drawn from all tables together; tracking an hour takes about a minute
MOST_ROWS = 3_000_000  # about 65 neighbour-hours, and 3 GB


def own_examples(request: Request) -> Examples:
    """Grouped by bag, and by vehicle in a table or a lone bag."""
    paths = list(dict.fromkeys(path.resolve() for path in request.recordings))
    tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES and path.is_file()]
    bags = [path for path in paths if path not in tables]
    parts = list(_from_tables(tables, len(bags), request.seed))
    for bag, examples in zip(bags, prepared(_from_bag, bags, request), strict=True):
        if examples is not None:
            parts.append(examples if len(paths) > 1 else replace(examples, group=examples.truth.id))
        if sum(map(len, parts)) > MOST_ROWS:
            raise RoadcastError(f"The bags up to {bag} already hold more neighbour time than fits: give fewer.")
    if not parts:
        raise RoadcastError("These recordings never show a vehicle in a lane next to the ego's.")
    return Examples.stacked(parts)


def _from_bag(path: Path, number: int, parameters: Parameters) -> Examples | None:
    return watched_scenes(track(read_arrivals(path, parameters), parameters), number)


def _from_tables(tables: Sequence[Path], first_group: int, seed: int) -> Iterator[Examples]:
    """Half of the vehicles are tracked with sensor noise, so that the model does not forget what that is."""
    rng, drawn = np.random.default_rng(seed), []
    for path in tables:
        passages = list(_read_table(path))
        order = rng.permutation(len(passages))
        hours = np.cumsum([passages[index].t[-1] for index in order]) / 3600
        kept = order[hours <= TABLE_HOURS / len(tables)]
        print(f"{path.name}: using {len(kept)} of {len(passages)} passages.")
        drawn += [passages[index] for index in kept]
    drawn = [replace(passage, vehicle=number) for number, passage in enumerate(drawn, first_group)]
    if drawn:
        yield tracked_under("clean", drawn[::2], seed)
    if drawn[1:]:
        yield tracked_under("noisy", drawn[1::2], seed)


def _read_table(path: Path) -> Iterator[Passage]:
    if find_header(path, ["vehicle_id"]):
        return ngsim_export.read_ngsim_export(path)
    if find_header(path, ["frame", "id"]):
        return highd.read_highd(path)
    raise RoadcastError(
        f"{path} is neither an NGSIM trajectory file nor a highD tracks file: "
        "no header line, in UTF-8, has Vehicle_ID, or frame and id."
    )
