"""What every container format is read into: its topics, and blocks of messages that can be loaded one at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from roadcast_core.errors import RoadcastError

CDR, ROS1 = "cdr", "ros1"
LOOSE_BLOCK_BYTES = 1 << 20  # messages that the file does not group are grouped by us

Record = tuple[int, str, bytes]  # receive time, topic, serialised message


@dataclass(frozen=True)
class Topic:
    name: str
    type: str  # package/msg/Name
    encoding: str  # CDR, ROS1, or whatever else the file says
    definition: str  # as `.msg` text; empty where the bag has none, as Humble's have not


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    topics: Set[str] | None  # None where the file does not say
    load: Callable[[Set[str]], list[Record]]  # the messages of the given topics, in the file's order


@dataclass
class Storage:
    """One file."""

    path: Path
    topics: dict[str, Topic] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    blocks: list[Block] = field(default_factory=list)
    cut_short: bool = False
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)

    def add_scanned(self, seen: Sequence[tuple[int, str]], load: Callable[[Set[str]], list[Record]]) -> None:
        """Adds a block of which the (time, topic) of every message is known."""
        if seen:
            times, names = zip(*seen, strict=True)
            self.counts.update(names)
            self.blocks.append(Block(min(times), max(times), frozenset(names), load))

    def check_count(self, stated: int) -> None:
        if self.counts.total() < stated:
            raise damaged(self.path, f"it lists {stated} messages, but only {self.counts.total()} can be read")


def absolute(topic: str) -> str:
    """A bag has no namespace to resolve a relative name in."""
    return "/" + topic.lstrip("/")


def read_span(path: Path, offset: int, length: int) -> bytes:
    """Up to `length` bytes: a length that a damaged file made up costs no memory."""
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(max(0, min(length, path.stat().st_size - offset)))


def damaged(path: Path, detail: object) -> RoadcastError:
    return RoadcastError(f"{path} is damaged: {detail}.")


def in_time_order(blocks: Sequence[Block], topics: Set[str]) -> Iterator[Record]:
    """Holds only the blocks that overlap in time. Messages with one receive time keep the file's order."""
    waiting: list[Record] = []
    for block in sorted(blocks, key=lambda block: block.start):
        due = sum(record[0] <= block.start for record in waiting)
        yield from waiting[:due]
        waiting = sorted(waiting[due:] + block.load(topics), key=lambda record: record[0])
    yield from waiting
