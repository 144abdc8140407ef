"""A progress bar over a bag, shown only on a terminal."""

from collections.abc import Iterable, Iterator

from tqdm import tqdm

from drive_logs.bags.storage import Record
from roadcast_core.timebase import SECOND

_FORMAT = "{percentage:3.0f}%|{bar}| {n}/{total} s of driving [{elapsed}<{remaining}]"


def with_progress(records: Iterable[Record], first: int, end: int) -> Iterator[Record]:
    with tqdm(total=max((end - first) // SECOND, 1), bar_format=_FORMAT, disable=None, leave=False) as bar:
        shown = 0
        for record in records:
            if (seconds := (record[0] - first) // SECOND) > shown:
                bar.update(seconds - shown)
                shown = seconds
            yield record
