"""Between bags and the `Arrival`s that fusion takes."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from drive_logs.bags.reader import Bag, open_bag
from drive_logs.bags.storage import Record
from drive_logs.bags.writer import write_bag
from roadcast_core.codecs.inputs import Decoder, decoder, type_names
from roadcast_core.codecs.inputs.encoding import encode
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Arrival
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import SECOND
from roadcast_runtime.topic_choice import EGO_MOTION, OBJECT_SOURCES, choose_topics

MAX_TOPICS_LISTED = 20
_SENT_ONCE = (type_names.TRANSFORMS, type_names.CAMERA_INFO)


class BagInputs:
    """A bag's input topics. Give the pipeline `self.parameters`, which has the topics that were found."""

    def __init__(self, bag: Bag, parameters: Parameters) -> None:
        self.bag = bag
        self.choice = choose_topics({name: topic.type for name, topic in bag.topics.items()}, parameters)
        self.parameters = self.choice.parameters
        self.warnings = bag.warnings + self.choice.warnings
        self._decoders: dict[str, list[tuple[str, Decoder]]] = {}
        for route in self.choice.routes:
            topic = bag.topics[route.topic]
            decode = decoder(route.input, topic.type, self.parameters)
            self._decoders.setdefault(topic.name, []).append((route.input, decode))

    def require_sensors(self) -> None:
        """Raises unless the bag has ego motion and a source of objects."""
        needs = {"ego motion": EGO_MOTION, "source of objects": OBJECT_SOURCES}
        lacking = [need for need, inputs in needs.items() if not self.choice.feeds(inputs)]
        if not lacking:
            return
        topics = [f"{name} ({topic.type})" for name, topic in self.bag.topics.items()]
        more = f" and {len(topics) - MAX_TOPICS_LISTED} more" if len(topics) > MAX_TOPICS_LISTED else ""
        hints = list(self.warnings)
        if any(topic.type == type_names.CAN_FRAME for topic in self.bag.topics.values()):
            hints.append("Raw CAN needs can.dbc and can.speed, or can_radar.dbc for a radar.")
        listed = f"its topics are {', '.join(topics[:MAX_TOPICS_LISTED])}{more}."
        raise RoadcastError(" ".join([f"The bag {self.bag.path} has no {' and no '.join(lacking)}; {listed}", *hints]))

    def span(self, start: float = 0.0, duration: float | None = None) -> tuple[int, int]:
        """The receive times from which, and before which, to read."""
        if start > self.bag.duration:
            raise RoadcastError(f"The bag is {self.bag.duration:.1f} s long, so it cannot start at {start:g} s.")
        first = self.bag.start + round(start * SECOND)
        is_rest = duration is None or start + duration > self.bag.duration
        return first, self.bag.end + 1 if is_rest else first + round((duration or 0) * SECOND)

    def records(self, start: float = 0.0, duration: float | None = None) -> Iterator[Record]:
        """The input topics' messages. Mounting poses and calibration from before `start` come first."""
        first, end = self.span(start, duration)
        latched = [name for name in self._decoders if self.bag.topics[name].type in _SENT_ONCE]
        kept: dict[tuple[str, bytes], Record] = {}
        for _, name, data in self.bag.messages(latched, end=first) if start else ():
            key = name, data if self.bag.topics[name].type == type_names.TRANSFORMS else b""
            kept.pop(key, None)
            kept[key] = first, name, data
        return chain(kept.values(), self.bag.messages(self._decoders, first, end))

    def decoded(self, record: Record) -> list[Arrival]:
        time, topic, data = record
        return [Arrival(time, name, found) for name, decode in self._decoders[topic] if (found := decode(data))]

    def arrivals(self, start: float = 0.0, duration: float | None = None) -> Iterator[Arrival]:
        return chain.from_iterable(map(self.decoded, self.records(start, duration)))


def read_arrivals(path: Path, parameters: Parameters) -> Iterator[Arrival]:
    """A user's bag, for training and analysis."""
    with open_bag(path) as bag:
        inputs = BagInputs(bag, parameters)
        inputs.require_sensors()
        yield from inputs.arrivals()


def write_arrivals(path: Path, arrivals: Iterable[Arrival], parameters: Parameters | None = None) -> Path:
    """A generated drive as the bag that a vehicle would have recorded."""
    parameters = parameters or Parameters()
    with write_bag(path) as bag:
        for arrival in arrivals:
            topic, type_name, data = encode(arrival, parameters)
            bag.write(topic, type_name, arrival.time, data)
    return path
