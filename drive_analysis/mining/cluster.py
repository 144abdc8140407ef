"""The Dask cluster that mining and the preparation of training data run on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from roadcast_core.errors import RoadcastError

CONNECT_TIMEOUT = 10  # s
WORKER_TIMEOUT = 120  # s; an adaptive cluster may have to start its first one
# Sampling that only feeds the dashboard, and would take the workers' cores.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
}


@contextmanager
def connected(scheduler: str | None, workers: int | None, jobs: int) -> Iterator[Client]:
    """To the given scheduler, or else to processes of our own that listen on loopback only."""
    if scheduler:
        try:
            client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RoadcastError(f"No Dask scheduler answers at {scheduler}: {error}") from error
        with client:
            try:
                client.wait_for_workers(1, WORKER_TIMEOUT)
            except TimeoutError as error:
                raise RoadcastError(f"The Dask scheduler at {scheduler} has no workers.") from error
            yield client
        return
    # Replay is Python code, so threads would only queue for the interpreter.
    with (
        dask.config.set(QUIET),
        LocalCluster(
            n_workers=min(workers or CPU_COUNT, jobs),
            threads_per_worker=1,
            memory_limit=None,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
