"""Prepares a user's bags for training, side by side on Dask where the request asks for that."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from model_training.request import Request
from roadcast_core.parameters import Parameters

T = TypeVar("T")
Prepare = Callable[[Path, int, Parameters], T]  # a bag, its number among the bags, and how to read it

AHEAD = 2  # bags per worker that are prepared before the trainer asks for them


def prepared(prepare: Prepare[T], bags: Sequence[Path], request: Request) -> Iterator[T]:
    """`prepare` of each bag, in order, so the model does not depend on the workers. It must be importable by name."""
    jobs = [(bag.absolute(), number, request.parameters) for number, bag in enumerate(bags)]
    is_parallel = len(jobs) > 1 and (request.scheduler or (request.workers or 1) > 1)
    results = _on_cluster(prepare, jobs, request) if is_parallel else (prepare(*job) for job in jobs)
    yield from tqdm(results, "Tracking", len(jobs), leave=False, unit="bag", disable=None)


def _on_cluster(prepare: Prepare[T], jobs: list[tuple[Path, int, Parameters]], request: Request) -> Iterator[T]:
    from drive_analysis.mining.cluster import connected

    with connected(request.scheduler, request.workers, len(jobs)) as client:
        running: deque[Any] = deque()
        for job in jobs:
            running.append(client.submit(prepare, *job, pure=False))
            while len(running) > AHEAD * max(sum(client.nthreads().values()), 1):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
