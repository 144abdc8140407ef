"""Finds the files of a bag from whatever the user named: a folder, its metadata.yaml, or one file."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from drive_logs.bags.storage import damaged
from roadcast_core.errors import RoadcastError

METADATA = "metadata.yaml"
_STORAGE_FILE = re.compile(r"(?P<stem>.*?)(_(?P<part>\d+))?\.(mcap|db3|bag|bag\.active)(\.zstd)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    files: list[Path]
    promised: int | None = None  # messages, by metadata.yaml
    unclosed: bool = False  # a rosbag2 folder without metadata.yaml, which the recorder writes last


def is_storage_file(name: str) -> bool:
    return bool(_STORAGE_FILE.fullmatch(name))


def are_parts_of_one(names: list[str]) -> bool:
    """Whether these storage files are NAME_0, NAME_1 ..., as a recorder splits one drive."""
    matches = [match for match in map(_STORAGE_FILE.fullmatch, names) if match]
    parts = {int(match["part"] or -1) for match in matches}
    return len({match["stem"] for match in matches}) == 1 and parts == set(range(len(parts)))


def find_layout(path: Path) -> Layout:
    if not path.exists():
        raise RoadcastError(f"The bag {path} does not exist.")
    if path.is_file():
        return _by_metadata(path) if path.name == METADATA else Layout([path])
    if (path / METADATA).is_file() and (path / METADATA).stat().st_size:
        return _by_metadata(path / METADATA)
    names = sorted(file.name for file in path.iterdir() if is_storage_file(file.name))
    if not names:
        raise RoadcastError(f"{path} is not a bag: the folder holds no {METADATA}, .mcap, .db3 or .bag file.")
    if len(names) > 1 and not are_parts_of_one(names):
        raise RoadcastError(f"{path} holds {len(names)} separate bags: name one, such as {path / names[0]}.")
    # A part that was being compressed exists twice, and the plain one is whole.
    names = [name for name in names if not (name.endswith(".zstd") and name.removesuffix(".zstd") in names)]
    return Layout([path / name for name in sorted(names, key=lambda name: (len(name), name))], unclosed=True)


def _by_metadata(path: Path) -> Layout:
    try:
        information = yaml.safe_load(path.read_bytes())["rosbag2_bagfile_information"]
        # Early versions put the folder's name before each file's.
        files = [path.parent / Path(name).name for name in information["relative_file_paths"]]
        promised = int(information["message_count"])
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise damaged(
            path, "it is not rosbag2's metadata; without it, the folder's files are read as they are"
        ) from error
    if missing := [file for file in files if not file.is_file()]:
        raise RoadcastError(f"{missing[0]} is missing, though {METADATA} lists it as a part of the bag.")
    return Layout(files, promised)
