"""MCAP files. The `mcap` library parses the index; messages are walked here, so that a skipped one costs no copy and a
chunk that was cut short still gives its first messages.
"""

import struct
import zlib
from collections.abc import Iterator, Set
from functools import partial
from io import BytesIO
from pathlib import Path

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Metadata, Schema, Statistics

from drive_logs.bags.compression import expanded
from drive_logs.bags.storage import LOOSE_BLOCK_BYTES, Block, Record, Storage, Topic, absolute, damaged, read_span

MAGIC = b"\x89MCAP0\r\n"

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK = struct.Struct("<24xII")  # CRC, length of the compression's name
_CHUNK_LENGTH_BYTES = 8
_PARSE_ERRORS = (McapError, struct.error, ValueError, KeyError, OverflowError, OSError, MemoryError)


def open_mcap(path: Path) -> Storage:
    file = _McapFile(path)
    if not file.read_index():
        file = _McapFile(path)
        file.scan()
    return file.storage


class _McapFile:
    def __init__(self, path: Path) -> None:
        self.storage = Storage(path)
        self._path = path
        self._schemas: dict[int, Schema] = {}
        self._names: dict[int, str] = {}  # by channel
        self._stated_count = 0

    def read_index(self) -> bool:
        """False where there is no whole index to read."""
        size = self._path.stat().st_size
        if read_span(self._path, size - len(MAGIC), len(MAGIC)) != MAGIC:
            return False
        try:
            with self._path.open("rb") as file:
                reader = SeekingReader(file)
                summary = reader.get_summary()
                if not (summary and summary.chunk_indexes and summary.statistics and summary.channels):
                    return False
                self.storage.metadata = {record.name: record.metadata for record in reader.iter_metadata()}
            self._schemas = summary.schemas
            for channel in summary.channels.values():
                self._add_channel(channel)
            for channel_id, count in summary.statistics.channel_message_counts.items():
                self.storage.counts[self._names[channel_id]] += count
            for chunk in summary.chunk_indexes:
                names = frozenset(self._names[channel_id] for channel_id in chunk.message_index_offsets)
                load = partial(self._load, chunk.chunk_start_offset, chunk.chunk_length)
                if chunk.message_end_time or names:  # else it holds only definitions
                    self.storage.blocks.append(
                        Block(chunk.message_start_time, chunk.message_end_time, names or None, load)
                    )
        except _PARSE_ERRORS:
            return False
        return bool(self.storage.counts)

    def scan(self) -> None:
        self.storage.cut_short = True
        for offset, length, is_last in self._spans():
            seen = []
            try:
                for opcode, data, start, end in _records(read_span(self._path, offset, length)):
                    if opcode == Opcode.MESSAGE:
                        channel_id, time = _MESSAGE.unpack_from(data, start)
                        seen.append((time, self._names[channel_id]))
                    else:
                        self._note(opcode, data[start:end])
            except _PARSE_ERRORS as error:
                if not is_last:
                    raise damaged(self._path, f"the part from byte {offset} cannot be read") from error
            self.storage.add_scanned(seen, partial(self._load, offset, length, limit=len(seen)))
        self.storage.check_count(self._stated_count)

    def _spans(self) -> Iterator[tuple[int, int, bool]]:
        """(offset, length, nothing readable follows) of runs of whole records, up to the footer or the cut."""
        size = self._path.stat().st_size
        start = position = len(MAGIC)
        with self._path.open("rb") as file:
            while position + _RECORD.size <= size:
                file.seek(position)
                opcode, length = _RECORD.unpack(file.read(_RECORD.size))
                if not opcode:  # a file system may leave zeros where the last writes were lost
                    break
                if opcode == Opcode.CHUNK or position - start > LOOSE_BLOCK_BYTES:
                    yield start, position - start, False
                    start = position
                position = min(position + _RECORD.size + length, size)
                if opcode == Opcode.FOOTER:
                    break
        yield start, position - start, True

    def _note(self, opcode: int, content: bytes) -> None:
        stream = ReadDataStream(BytesIO(content))
        if opcode == Opcode.SCHEMA:
            schema = Schema.read(stream)
            self._schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            self._add_channel(Channel.read(stream))
        elif opcode == Opcode.METADATA:
            record = Metadata.read(stream)
            self.storage.metadata[record.name] = record.metadata
        elif opcode == Opcode.STATISTICS:
            self._stated_count = Statistics.read(stream).message_count
        elif opcode == Opcode.DATA_END or opcode == Opcode.FOOTER:
            self.storage.cut_short = False

    def _add_channel(self, channel: Channel) -> None:
        schema = self._schemas.get(channel.schema_id)
        text = schema.data.decode(errors="replace") if schema and schema.encoding in ("ros2msg", "ros1msg") else ""
        name = self._names[channel.id] = absolute(channel.topic)
        topic = Topic(name, schema.name if schema else "", channel.message_encoding, text)
        self.storage.topics.setdefault(name, topic)

    def _load(self, offset: int, length: int, topics: Set[str], limit: int | None = None) -> list[Record]:
        """`limit` is how many messages a scan found readable."""
        wanted = {channel_id: name for channel_id, name in self._names.items() if name in topics}
        found: list[Record] = []
        walked = 0
        try:
            for opcode, data, start, end in _records(read_span(self._path, offset, length)):
                if opcode == Opcode.MESSAGE:
                    channel_id, time = _MESSAGE.unpack_from(data, start)
                    if channel_id in wanted:
                        found.append((time, wanted[channel_id], data[start + _MESSAGE.size : end]))
                    walked += 1
                    if walked == limit:
                        break
        except _PARSE_ERRORS as error:
            raise damaged(self._path, f"the chunk at byte {offset} cannot be read ({error})") from error
        return found


def _records(data: bytes, in_chunk: bool = False) -> Iterator[tuple[int, bytes, int, int]]:
    """(opcode, buffer, start, end) of each whole record, with chunks opened."""
    position, size, head = 0, len(data), _RECORD.size
    while position + head <= size:
        opcode, length = _RECORD.unpack_from(data, position)
        start = position + head
        position = start + length
        if not opcode:
            return
        if opcode == Opcode.CHUNK and not in_chunk:
            yield from _records(_chunk_content(data[start:position], is_whole=position <= size), in_chunk=True)
        elif position <= size:
            yield opcode, data, start, position


def _chunk_content(chunk: bytes, is_whole: bool) -> bytes:
    crc, name_length = _CHUNK.unpack_from(chunk)
    name_end = _CHUNK.size + name_length
    content = expanded(chunk[name_end + _CHUNK_LENGTH_BYTES :], chunk[_CHUNK.size : name_end].decode())
    if crc and is_whole and zlib.crc32(content) != crc:
        raise ValueError("wrong checksum")
    return content
