"""Spreads bags over a cluster. Workers send their rows back, so only this process needs the output folder."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path

from distributed import KilledWorker, as_completed
from tqdm import tqdm

from drive_analysis.mining.cluster import connected
from drive_analysis.mining.drive import failure, mine_drive, software
from drive_analysis.mining.ledger import Ledger, error_of
from drive_analysis.mining.locations import Location, find_bags
from drive_analysis.mining.tables import write_tables
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_runtime.pipeline import Pipeline


@dataclass(frozen=True)
class Outcome:
    mined: int
    skipped: int  # finished by an earlier run
    failed: dict[str, str]  # bag: reason
    lengths: dict[str, int]  # of each table


def mine(
    names: Sequence[str], folder: Path, parameters: Parameters, scheduler: str | None = None, workers: int | None = None
) -> Outcome:
    bags = find_bags(names)
    Pipeline(parameters)  # a bad model or DBC is reported once, not for every bag
    ledger = Ledger(folder, parameters)
    waiting = [bag for bag in bags if not ledger.is_done(bag)]
    failed = {}
    with tqdm(total=len(bags), initial=len(bags) - len(waiting), unit="bag", disable=None, leave=False) as bar:
        for bag, error in _run(waiting, ledger, parameters, scheduler, workers) if waiting else ():
            if error:
                failed[bag.name] = error
            bar.update()
    return Outcome(len(waiting) - len(failed), len(bags) - len(waiting), failed, write_tables(folder, ledger.drives()))


def _run(
    bags: list[Location], ledger: Ledger, parameters: Parameters, scheduler: str | None, workers: int | None
) -> Iterator[tuple[Location, str]]:
    """Each bag as it is recorded, with its error if it has one."""
    with connected(scheduler, workers, len(bags)) as client:
        expected = software(parameters)
        # Largest first, so that no worker is left alone with a long drive at the end.
        bags = sorted(bags, key=lambda bag: -bag.size)
        names = [bag.name for bag in bags]
        futures = client.map(mine_drive, names, parameters=parameters, expected=expected, pure=False)
        running = dict(zip(futures, bags, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                mined = future.result()
            except KilledWorker:
                mined = failure("Every worker that took it died, perhaps for lack of memory.")
            except CancelledError as error:
                raise RoadcastError("The Dask scheduler was lost. Run the same command again to go on.") from error
            except ImportError as error:
                raise RoadcastError(f"A Dask worker lacks roadcast or a package that it needs: {error}") from error
            future.release()
            ledger.record(running[future], mined)
            yield running[future], error_of(mined)
