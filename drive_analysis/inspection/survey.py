"""One pass over a bag that times every topic of an input type, reading little but headers."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from drive_logs.bags.reader import Bag
from drive_logs.bags.storage import Record
from roadcast_core.codecs.inputs import INPUT_TYPES, type_names, wire
from roadcast_core.timebase import SECOND

MAX_LAGS = 4096  # kept per topic, evenly spread
MAX_FRAMES = 8
PAUSE = 2.0  # s
SAMPLE_BYTES = 200_000  # of each topic's first messages, for a look at their content
HEADER_BYTES = 300
_HEADERLESS = (type_names.TRANSFORMS, type_names.TRAFFIC_LIGHTS)


@dataclass
class TopicSurvey:
    name: str
    type: str
    count: int
    first: int | None = None  # receive times; None for a topic that was not read
    last: int = 0
    longest_gap: float = 0.0
    frames: list[str] = field(default_factory=list)
    zero_stamps: int = 0
    lags: list[float] = field(default_factory=list)  # s, receive time minus stamp
    samples: list[bytes] = field(default_factory=list)
    _steps: int = 0
    _publishing: float = 0.0  # s
    _seen: int = 0
    _every: int = 1
    _sampled_bytes: int = 0

    @property
    def rate(self) -> float | None:
        """While it is publishing."""
        return self._steps / self._publishing if self._publishing else None

    @property
    def lag(self) -> float | None:
        """None where the stamps are unset."""
        return float(np.median(self.lags)) if self.lags and self.zero_stamps < self.count / 2 else None

    @property
    def frame(self) -> str:
        return self.frames[0] if self.frames else ""

    def add(self, time: int, data: bytes) -> None:
        if self.first is None:
            self.first = self.last = time
        elif (step := (time - self.last) / SECOND) < PAUSE:
            self._steps, self._publishing = self._steps + 1, self._publishing + step
        self.longest_gap, self.last = max(self.longest_gap, (time - self.last) / SECOND), time
        if self._sampled_bytes < SAMPLE_BYTES:
            self.samples.append(data)
            self._sampled_bytes += len(data) + 1
        if self.type not in _HEADERLESS:
            self._add_header(time, data)

    def _add_header(self, time: int, data: bytes) -> None:
        try:
            _, stamp, frame, _ = wire.opened(data[:HEADER_BYTES])
        except (struct.error, ValueError):
            return  # the trial run counts what cannot be decoded
        if frame not in self.frames and len(self.frames) < MAX_FRAMES:
            self.frames.append(frame)
        self.zero_stamps += not stamp
        self._seen += 1
        if stamp and not self._seen % self._every:
            self.lags.append((time - stamp) / SECOND)
            if len(self.lags) == MAX_LAGS:
                self.lags, self._every = self.lags[::2], 2 * self._every


Survey = dict[str, TopicSurvey]  # by the topic's name in the bag


def surveyed_topics(bag: Bag) -> list[str]:
    return [name for name, topic in bag.topics.items() if topic.type in INPUT_TYPES]


def survey(bag: Bag, records: Iterable[Record]) -> Survey:
    """`records` are the messages of `surveyed_topics`."""
    topics = {name: TopicSurvey(name, topic.type, bag.counts[name]) for name, topic in bag.topics.items()}
    for time, name, data in records:
        topics[name].add(time, data)
    return topics
