"""Writes one MCAP file that `ros2 bag play` and Foxglove open: definitions, type hashes and QoS are all inside."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import yaml
from mcap.writer import CompressionType, Writer

from drive_logs.bags.storage import CDR, absolute
from roadcast_core.codecs.inputs.type_names import TRANSFORMS
from roadcast_core.codecs.types import definition, typestore
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file
from roadcast_core.version import VERSION

METADATA_NAME = "roadcast"
BAG_FORMAT = 1

# rmw's numbers, which every rosbag2 since Foxy reads; the names that Jazzy writes would stop Humble.
_KEEP_LAST = _RELIABLE = _TRANSIENT_LOCAL = _AUTOMATIC = 1
_VOLATILE = 2
_DEPTH = 10


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._schemas: dict[str, int] = {}
        self._channels: dict[tuple[str, str], int] = {}

    def write(self, topic: str, type_name: str, time: int, data: bytes) -> None:
        if (topic, type_name) not in self._channels:
            self._channels[topic, type_name] = self._register(topic, type_name)
        self._writer.add_message(self._channels[topic, type_name], log_time=time, data=data, publish_time=time)

    def _register(self, topic: str, type_name: str) -> int:
        if type_name not in self._schemas:
            self._schemas[type_name] = self._writer.register_schema(
                type_name, "ros2msg", definition(type_name).encode()
            )
        metadata = {
            "offered_qos_profiles": _qos(latched=type_name == TRANSFORMS),
            "topic_type_hash": typestore().hash_rihs01(type_name),
        }
        return int(self._writer.register_channel(absolute(topic), CDR, self._schemas[type_name], metadata))


@contextmanager
def write_bag(path: Path, metadata: Mapping[str, str] | None = None) -> Iterator[BagWriter]:
    """The file appears only if the block succeeds. `metadata` joins the version in the record "roadcast"."""
    if path.is_dir():
        raise RoadcastError(f"{path} is a folder; the output is one file, such as {path / 'forecasts.mcap'}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as partial, partial.open("wb") as file:
        writer = Writer(file, compression=CompressionType.LZ4)
        writer.start(profile="ros2", library=f"roadcast {VERSION}")
        writer.add_metadata(METADATA_NAME, {"format": str(BAG_FORMAT), "version": VERSION, **(metadata or {})})
        yield BagWriter(writer)
        writer.finish()  # type: ignore[no-untyped-call]


def _qos(latched: bool) -> str:
    profile = {
        "history": _KEEP_LAST,
        "depth": _DEPTH,
        "reliability": _RELIABLE,
        "durability": _TRANSIENT_LOCAL if latched else _VOLATILE,
        "liveliness": _AUTOMATIC,
        "avoid_ros_namespace_conventions": False,
    }
    unset = {name: {"sec": 0, "nsec": 0} for name in ("deadline", "lifespan", "liveliness_lease_duration")}
    return yaml.safe_dump([profile | unset])
