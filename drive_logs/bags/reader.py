"""Opens any bag and streams its messages as CDR, in the order in which they were received."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from drive_logs.bags import mcap_file, ros1_file, sqlite_file
from drive_logs.bags.compression import ZSTD_MAGIC, expand_file, expanded
from drive_logs.bags.conform import as_current, converter
from drive_logs.bags.layout import METADATA, Layout, find_layout
from drive_logs.bags.storage import CDR, Record, Storage, Topic, damaged, in_time_order, read_span
from roadcast_core.errors import RoadcastError
from roadcast_core.timebase import SECOND

_OPENERS = {
    mcap_file.MAGIC: mcap_file.open_mcap,
    sqlite_file.MAGIC: sqlite_file.open_sqlite,
    ros1_file.MAGIC: ros1_file.open_ros1,
}


class Bag:
    """`topics` has those with messages, under their current ROS 2 types. `warnings` says what was lost."""

    def __init__(self, path: Path, layout: Layout, parts: list[Storage]) -> None:
        self.path = path
        self.files = layout.files
        self.counts: Counter[str] = sum((part.counts for part in parts), Counter())
        self.metadata = {name: values for part in parts for name, values in part.metadata.items()}
        self._recorded = {name: topic for part in reversed(parts) for name, topic in part.topics.items()}
        self.topics: dict[str, Topic] = {name: as_current(self._recorded[name]) for name in sorted(self.counts)}
        self._blocks = [block for part in parts for block in part.blocks]
        self._is_cut_short = any(part.cut_short for part in parts)
        if not self.counts:
            cause = "was cut short before its first message" if self._is_cut_short else "holds no messages"
            raise RoadcastError(f"The bag {path} {cause}.")
        self.start = min(block.start for block in self._blocks)
        self.end = max(block.end for block in self._blocks)
        self.warnings = self._losses(layout, parts)

    @property
    def duration(self) -> float:
        return (self.end - self.start) / SECOND

    def messages(self, topics: Iterable[str], start: int | None = None, end: int | None = None) -> Iterator[Record]:
        """(receive time, topic, CDR) from `start` to before `end`. Other topics are skipped undecoded."""
        wanted = frozenset(topics)
        start, end = self.start if start is None else start, self.end + 1 if end is None else end
        converters = {name: convert for name in wanted if (convert := converter(self._recorded[name]))}
        is_cdr = {name: self._recorded[name].encoding == CDR for name in wanted}
        blocks = [
            block
            for block in self._blocks
            if block.end >= start and block.start < end and (block.topics is None or block.topics & wanted)
        ]
        count = 0
        for time, name, data in in_time_order(blocks, wanted):
            if start <= time < end:
                count += 1
                if data.startswith(ZSTD_MAGIC) and is_cdr[name]:
                    data = _expanded_message(data)
                yield time, name, converters[name](data) if name in converters else data
        expected = sum(self.counts[name] for name in wanted)
        if count < expected and start <= self.start and end > self.end and not self._is_cut_short:
            raise damaged(self.path, f"its index lists {expected} messages to read, but only {count} were found")

    def _losses(self, layout: Layout, parts: list[Storage]) -> list[str]:
        warnings = []
        for file, part in zip(layout.files, parts, strict=True):
            if part.cut_short:
                reached = max((block.end for block in part.blocks), default=None)
                kept = (
                    "holds no message" if reached is None else f"is read up to {(reached - self.start) / SECOND:.1f} s"
                )
                warnings.append(f"{file} was cut short, as by a power loss, and {kept}.")
        if layout.promised is not None and self.counts.total() < layout.promised:
            warnings.append(f"{METADATA} lists {layout.promised} messages, but the files hold {self.counts.total()}.")
        if layout.unclosed:
            warnings.append(f"{self.path} has no {METADATA}, so the recording may be incomplete.")
        return warnings


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """A rosbag2 folder or its metadata.yaml, or one .mcap, .db3 or ROS 1 .bag file."""
    layout = find_layout(path)
    with TemporaryDirectory(prefix="roadcast-") as scratch:
        last = len(layout.files) - 1
        parts = [_open_part(file, Path(scratch, str(i)), 0 < i == last) for i, file in enumerate(layout.files)]
        yield Bag(path, layout, parts)


def _open_part(file: Path, scratch: Path, may_be_empty: bool) -> Storage:
    """The recorder may have died just after it opened a split bag's last part."""
    plain = file
    if read_span(file, 0, len(ZSTD_MAGIC)) == ZSTD_MAGIC:
        plain = scratch
        try:
            expand_file(file, plain)
        except ValueError as error:
            raise damaged(file, error) from error
    start = read_span(plain, 0, max(map(len, _OPENERS)))
    for magic, open_storage in _OPENERS.items():
        if start.startswith(magic):
            return open_storage(plain)
    if may_be_empty and not start.strip(b"\0"):
        return Storage(file, cut_short=True)
    raise RoadcastError(f"{file} is not a bag: it is {'not MCAP, sqlite3 or a ROS 1 bag' if start else 'empty'}.")


def _expanded_message(data: bytes) -> bytes:
    """Undoes rosbag2's message compression. CDR never starts like zstd, so a lone file needs no metadata to say so."""
    try:
        return expanded(data, "zstd")
    except ValueError:
        return b""
