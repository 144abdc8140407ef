"""rosbag2's sqlite3 files, of every schema version."""

import sqlite3
from collections import deque
from collections.abc import Iterator, Set
from contextlib import closing
from functools import partial
from pathlib import Path

from drive_logs.bags.storage import LOOSE_BLOCK_BYTES, Record, Storage, Topic, absolute, damaged, read_span

MAGIC = b"SQLite format 3\0"
_PAGE_COUNT_AT = 28  # in the file's header
_ROW_OVERHEAD = 32  # bytes

_Row = tuple[int, int, int, int]  # id, topic's id, receive time, bytes


def open_sqlite(path: Path) -> Storage:
    storage = Storage(path)
    try:
        with closing(_connect(path)) as database:
            definitions = _definitions(database)
            names = {}
            for key, name, kind, encoding in database.execute(
                "SELECT id, name, type, serialization_format FROM topics"
            ):
                name = names[key] = absolute(str(name))
                storage.topics.setdefault(name, Topic(name, str(kind), encoding, definitions.get(kind, "")))
            for block in _blocks(_readable_rows(database, storage)):
                seen = [(time, names[key]) for _, key, time, _ in block if key in names]
                storage.add_scanned(seen, partial(_load, storage, names, block[0][0], block[-1][0]))
            if not storage.cut_short:
                storage.check_count(database.execute("SELECT count(*) FROM messages").fetchone()[0])
    except sqlite3.DatabaseError as error:
        raise damaged(path, f"it cannot be read as a rosbag2 database ({error})") from error
    return storage


def _has_log(path: Path) -> bool:
    return path.with_name(f"{path.name}-wal").exists()


def _connect(path: Path) -> sqlite3.Connection:
    # "immutable" works in a read-only folder, but would miss the write-ahead log that a killed recorder leaves.
    mode = "mode=ro" if _has_log(path) else "immutable=1"
    database = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)
    database.execute("PRAGMA writable_schema = ON")  # lets a file open that is shorter than its header says
    return database


def _definitions(database: sqlite3.Connection) -> dict[str, str]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchone():
        return {}
    query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'"
    return dict(database.execute(query))


def _readable_rows(database: sqlite3.Connection, storage: Storage) -> Iterator[_Row]:
    """In the order of writing, which needs no index and so reaches the cut in a file that was cut short.

    SQLite fills the page that a cut went through with zeros, silently, so the last page's worth of rows is held back.
    """
    page_size = database.execute("PRAGMA page_size").fetchone()[0]
    pages = int.from_bytes(read_span(storage.path, _PAGE_COUNT_AT, 4), "big")
    storage.cut_short = storage.path.stat().st_size < pages * page_size and not _has_log(storage.path)
    query = """
        SELECT id, topic_id, timestamp, ifnull(length(data), 0) FROM messages
        WHERE typeof(timestamp) = 'integer' ORDER BY id
    """
    held: deque[_Row] = deque()
    held_bytes = 0
    try:
        for row in database.execute(query):
            held.append(row)
            held_bytes += row[3]
            while held_bytes - held[0][3] >= page_size:
                held_bytes -= held[0][3]
                yield held.popleft()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        storage.cut_short = True
    if not storage.cut_short:
        yield from held


def _blocks(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        size += row[3] + _ROW_OVERHEAD
        if size >= LOOSE_BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block


def _load(storage: Storage, names: dict[int, str], first: int, last: int, topics: Set[str]) -> list[Record]:
    keys = [key for key, name in names.items() if name in topics]
    query = f"""
        SELECT CAST(timestamp AS INTEGER), topic_id, CAST(data AS BLOB) FROM messages
        WHERE id BETWEEN ? AND ? AND topic_id IN ({",".join("?" * len(keys))}) ORDER BY id
    """
    found: list[Record] = []
    try:
        with closing(_connect(storage.path)) as database:
            for time, key, data in database.execute(query, (first, last, *keys)):
                found.append((time, names[key], data or b""))
    except sqlite3.DatabaseError as error:
        if not storage.cut_short:
            raise damaged(storage.path, error) from error
    return found
