"""ROS 1 bags (format 2.0). One that was never closed, and so has no index, is read without `rosbag reindex`."""

import struct
from collections.abc import Iterator, Set
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from drive_logs.bags.compression import expanded
from drive_logs.bags.storage import ROS1, Block, Record, Storage, Topic, absolute, damaged, read_span
from roadcast_core.timebase import SECOND

MAGIC = b"#ROSBAG V2.0\n"

_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\2", b"\5", b"\6", b"\7"
_NEEDED_FIELDS = {_MESSAGE: {b"conn", b"time"}, _CONNECTION: {b"conn", b"topic"}}
_PAIR = struct.Struct("<II")
_MAX_HEADER_BYTES = 1 << 20
_PARSE_ERRORS = (struct.error, ValueError, KeyError, StopIteration)

Fields = dict[bytes, bytes]


def open_ros1(path: Path) -> Storage:
    file = _Ros1File(path)
    if not file.read_index():
        file = _Ros1File(path)
        file.scan()
    return file.storage


class _Ros1File:
    def __init__(self, path: Path) -> None:
        self.storage = Storage(path)
        self._path = path
        self._names: dict[int, str] = {}  # by connection

    def read_index(self) -> bool:
        """False where there is no whole index to read."""
        try:
            with self._path.open("rb") as file:
                bag = next(_records(file, len(MAGIC)))[0]
                index_at = _number(bag[b"index_pos"])
                for header, _, length in _records(file, index_at) if index_at else ():
                    if header[b"op"] == _CONNECTION:
                        self._add_connection(header, file.read(length))
                    elif header[b"op"] == _CHUNK_INFO:
                        self._add_indexed_chunk(header, file.read(length))
            return bool(index_at) and len(self.storage.blocks) == _number(bag[b"chunk_count"])
        except _PARSE_ERRORS:
            return False

    def scan(self) -> None:
        self.storage.cut_short = True
        with self._path.open("rb") as file:
            for header, offset, length in _records(file, len(MAGIC)):
                if header[b"op"] == _CHUNK:
                    self._scan_chunk(offset)
                    if not length:
                        return

    def _scan_chunk(self, offset: int) -> None:
        seen = []
        for header, data in self._chunk(offset):
            if header[b"op"] == _CONNECTION:
                self._add_connection(header, data)
            elif name := self._names.get(_number(header[b"conn"])):
                seen.append((_time(header[b"time"]), name))
        self.storage.add_scanned(seen, partial(self._load, offset))

    def _add_connection(self, header: Fields, data: bytes) -> None:
        details = _fields(data)
        name = self._names[_number(header[b"conn"])] = absolute(header[b"topic"].decode(errors="replace"))
        kind, text = (details.get(key, b"").decode(errors="replace") for key in (b"type", b"message_definition"))
        self.storage.topics.setdefault(name, Topic(name, kind, ROS1, text))

    def _add_indexed_chunk(self, header: Fields, data: bytes) -> None:
        counts = [(self._names[connection], count) for connection, count in _PAIR.iter_unpack(data)]
        if len(counts) != _number(header[b"count"]):
            raise ValueError("the index was cut short")
        for name, count in counts:
            self.storage.counts[name] += count
        load = partial(self._load, _number(header[b"chunk_pos"]))
        names = frozenset(name for name, _ in counts)
        self.storage.blocks.append(Block(_time(header[b"start_time"]), _time(header[b"end_time"]), names, load))

    def _chunk(self, offset: int) -> Iterator[tuple[Fields, bytes]]:
        try:
            with self._path.open("rb") as file:
                header, _, length = next(_records(file, offset))
                # The chunk that was open when the recorder died still has length 0, and runs to the file's end.
                stored = read_span(self._path, file.tell(), length or self._path.stat().st_size)
            content = BytesIO(expanded(stored, header[b"compression"].decode()))
        except _PARSE_ERRORS as error:
            raise damaged(self._path, f"the chunk at byte {offset} cannot be read ({error})") from error
        for header, _, length in _records(content, 0):
            data = content.read(length)
            needed = _NEEDED_FIELDS.get(header[b"op"])
            if needed and needed <= header.keys() and len(data) == length:
                yield header, data

    def _load(self, offset: int, topics: Set[str]) -> list[Record]:
        return [
            (_time(header[b"time"]), name, data)
            for header, data in self._chunk(offset)
            if header[b"op"] == _MESSAGE and (name := self._names.get(_number(header[b"conn"]), "")) in topics
        ]


def _records(file: BinaryIO, offset: int) -> Iterator[tuple[Fields, int, int]]:
    """(header, the record's offset, length of its data), with the file at that data. Ends at a cut."""
    while True:
        file.seek(offset)
        header_length = _number(file.read(4))
        header = _fields(file.read(min(header_length, _MAX_HEADER_BYTES)))
        length = file.read(4)
        if len(length) < 4 or b"op" not in header:
            return
        yield header, offset, _number(length)
        offset += 8 + header_length + _number(length)


def _fields(data: bytes) -> Fields:
    fields, position = {}, 0
    while position < len(data):
        end = position + 4 + _number(data[position : position + 4])
        name, _, value = data[position + 4 : end].partition(b"=")
        fields[name], position = value, end
    return fields


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _time(data: bytes) -> int:
    return _number(data[:4]) * SECOND + _number(data[4:])
