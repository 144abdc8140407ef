"""One recording in every container, written by the `mcap` and `rosbags` libraries."""

import shutil
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from drive_logs.bags.reader import open_bag
from drive_logs.bags.writer import write_bag
from roadcast_core.codecs.inputs.encoding import encode
from roadcast_core.codecs.inputs.type_names import TRANSFORMS, TWIST
from roadcast_core.codecs.types import definition, deserialize, typestore
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Arrival, Twist
from roadcast_core.parameters import Parameters

START, STEP, COUNT = 1_700_000_000 * 10**9, 10**7, 3000
TOPICS = ["/a", "/b"]


@pytest.fixture(scope="module")
def records():
    """Pairs share a receive time, so that the order of ties is tested too."""
    speeds, parameters = np.random.default_rng(0).random(COUNT), Parameters()
    arrivals = [Arrival(START + i // 2 * STEP, "twist", Twist(START, "x", v, 0, 0)) for i, v in enumerate(speeds)]
    return [(one.time, TOPICS[1 - i % 2], encode(one, parameters)[2]) for i, one in enumerate(arrivals)]


def as_mcap(path, records, chunk_size=20_000, **options):
    with path.open("wb") as file:
        writer = McapWriter(file, chunk_size=chunk_size, **options)
        writer.start("ros2")
        schema = writer.register_schema(TWIST, "ros2msg", definition(TWIST).encode())
        channels = {topic: writer.register_channel(topic, "cdr", schema) for topic in TOPICS}
        for time, topic, data in records:
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    return path


def as_folder(path, records, storage="SQLITE3", compression="NONE"):
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {topic: writer.add_connection(topic, TWIST, typestore=typestore()) for topic in TOPICS}
        for time, topic, data in records:
            writer.write(connections[topic], time, data)
    return path


def as_db3(path, records, compression="NONE"):
    return next(as_folder(path, records, compression=compression).glob("*.db3"))


def as_humble(path, records):
    with closing(sqlite3.connect(as_db3(path, records))) as database:
        database.executescript("DROP TABLE message_definitions; DROP TABLE schema;")
    return path


def as_split(path, records):
    path.mkdir()
    for part in range(12):
        as_mcap(path / f"drive_{part}.mcap", records[part * COUNT // 12 : (part + 1) * COUNT // 12])
    return path


def as_ros1(path, records, compression=None):
    noetic, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    writer.chunk_threshold = 20_000
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        connections = {topic: writer.add_connection(topic, TWIST, typestore=noetic) for topic in TOPICS}
        for time, topic, data in records:
            writer.write(connections[topic], time, typestore().cdr_to_ros1(data, TWIST))
    return path


FILES = {
    "zstd mcap": as_mcap,
    "lz4 mcap": lambda path, records: as_mcap(path, records, compression=CompressionType.LZ4),
    "one plain chunk": lambda path, records: as_mcap(path, records, 10**7, compression=CompressionType.NONE),
    "no chunks": lambda path, records: as_mcap(path, records, use_chunking=False),
    "no index": lambda path, records: as_mcap(path, records, index_types=IndexType.NONE, use_statistics=False),
    "db3": as_db3,
    "db3 of compressed messages": lambda path, records: as_db3(path, records, "MESSAGE"),
    "ros 1": as_ros1,
    "ros 1 bz2": lambda path, records: as_ros1(path, records, "BZ2"),
    "ros 1 lz4": lambda path, records: as_ros1(path, records, "LZ4"),
}
FOLDERS = {
    "sqlite3": as_folder,
    "metadata.yaml": lambda path, records: as_folder(path, records) / "metadata.yaml",
    "mcap": lambda path, records: as_folder(path, records, "MCAP"),
    "compressed file": lambda path, records: as_folder(path, records, compression="FILE"),
    "compressed mcap chunks": lambda path, records: as_folder(path, records, "MCAP", "STORAGE"),
    "humble": as_humble,
    "split": as_split,
}


def read(path):
    with open_bag(path) as bag:
        return list(bag.messages(bag.topics)), bag.warnings


@pytest.mark.parametrize("container", FILES | FOLDERS)
def test_every_container_gives_the_same_messages(container, records, tmp_path):
    (tmp_path / "plain").mkdir()
    name = (FILES | FOLDERS)[container](tmp_path / "plain/drive", records).relative_to(tmp_path / "plain")
    with open_bag((tmp_path / "plain").rename(tmp_path / "test é #1?") / name) as bag:
        assert {name: topic.type for name, topic in bag.topics.items()} == dict.fromkeys(TOPICS, TWIST)
        assert list(bag.messages(TOPICS)) == records
        assert list(bag.messages(["/a"], START + 500 * STEP, START + 600 * STEP)) == records[1001:1200:2]
        assert len(bag.warnings) == (container == "split")


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["ends", "zeros follow"])
@pytest.mark.parametrize("container", FILES)
def test_file_cut_short_is_read_up_to_the_cut(container, tail, records, tmp_path):
    path = FILES[container](tmp_path / "drive", records)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 7 // 10] + tail)
    found, warnings = read(path)
    # Zeros can complete the message that the cut went through.
    assert len(found) > COUNT * 0.55 and found[:-1] == records[: len(found) - 1]
    assert "was cut short" in warnings[0]


def test_write_ahead_log_of_a_killed_recorder_is_read(records, tmp_path):
    path = as_db3(tmp_path / "drive", records[:10])
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (2, ?, ?)", records[10][::2])
        database.commit()
        shutil.copytree(path.parent, tmp_path / "killed", ignore=shutil.ignore_patterns("*.yaml", "*-shm"))
    assert read(tmp_path / "killed")[0] == records[:11]


def test_topics_written_one_after_the_other_come_out_in_time_order(records, tmp_path):
    found, _ = read(as_mcap(tmp_path / "merged.mcap", sorted(records, key=lambda record: record[1])))
    assert [time for time, _, _ in found] == [time for time, _, _ in records] and sorted(found) == sorted(records)


@pytest.mark.parametrize("container", ["zstd mcap", "one plain chunk", "no index", "ros 1 bz2"])
def test_damage_in_the_middle_is_an_error(container, records, tmp_path):
    path = FILES[container](tmp_path / "drive", records)
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 40] = b"\xff" * 40
    path.write_bytes(content)
    with pytest.raises(RoadcastError, match="is damaged"):
        read(path)


@pytest.mark.parametrize("container", FILES)
def test_random_damage_is_never_a_crash(container, records, tmp_path):
    path, rng = FILES[container](tmp_path / "drive", records[:20]), np.random.default_rng(0)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(40):
        content = whole.copy()
        content[rng.choice(np.flatnonzero((whole != 0) & (whole != ord(" "))), 3)] = rng.choice([0, 1, 255], 3)
        path.write_bytes(content.tobytes())
        with suppress(RoadcastError):
            assert all(isinstance(data, bytes) for _, _, data in read(path)[0])


def test_what_is_no_bag_is_refused_with_the_cause(records, tmp_path):
    (tmp_path / "notes.mcap").write_text("not a bag")
    (tmp_path / "zero.db3").touch()
    (tmp_path / "nothing").mkdir()
    next(as_folder(tmp_path / "lost", records[:2]).glob("*.db3")).unlink()
    (as_folder(tmp_path / "odd", records[:2]) / "metadata.yaml").write_text("- 1")
    as_mcap(tmp_path / "empty.mcap", [])
    causes = {
        "absent": "does not exist",
        "notes.mcap": "is not a bag",
        "zero.db3": "it is empty",
        "nothing": "the folder holds no",
        "lost": "is missing, though metadata.yaml lists it",
        "odd": "not rosbag2's metadata",
        "empty.mcap": "holds no messages",
        ".": "3 separate bags",
    }
    for name, cause in causes.items():
        with pytest.raises(RoadcastError, match=cause):
            read(tmp_path / name)


def test_rosbag2s_own_bags_give_as_many_messages_as_their_metadata_says(data):
    described = list(data.glob("rosbag2/*/*/metadata.yaml"))
    assert len(described) >= 8
    for path in described:
        found, warnings = read(path.parent)
        assert (len(found), warnings) == (
            yaml.safe_load(path.read_text())["rosbag2_bagfile_information"]["message_count"],
            [],
        )


def test_written_bag_carries_definitions_qos_and_metadata(records, tmp_path):
    path = tmp_path / "new" / "out.mcap"
    with write_bag(path, {"note": "x"}) as bag:
        bag.write("/tf_static", TRANSFORMS, START, b"\0\1\0\0\0\0\0\0")
        bag.write("/a", TWIST, *records[0][::2])
    with rosbag2.Reader(path) as reader:
        durability = {one.topic: one.ext.offered_qos_profiles[0].durability.name for one in reader.connections}
        assert durability == {"/tf_static": "TRANSIENT_LOCAL", "/a": "VOLATILE"}
    with path.open("rb") as file:
        [(schema, _, found)] = make_reader(file).iter_messages("/a")
        assert schema.data.decode() == definition(TWIST) and deserialize(found.data, TWIST).header.frame_id == "x"
    with open_bag(path) as written:
        assert written.metadata["roadcast"].keys() == {"format", "version", "note"}


def test_failed_write_leaves_the_old_file_and_nothing_else(records, tmp_path):
    path = tmp_path / "out.mcap"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_bag(path) as bag:
        bag.write("/a", TWIST, *records[0][::2])
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
