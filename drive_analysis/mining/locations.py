"""Finds bags under paths, patterns and fsspec URLs, and brings a remote one to the machine that reads it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from glob import has_magic
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from drive_logs.bags.layout import METADATA, are_parts_of_one, is_storage_file
from roadcast_core.errors import RoadcastError

# What the common file systems call the thing that changes with a file's content.
_VERSION_KEYS = ("mtime", "ETag", "etag", "LastModified", "updated", "last_modified")

Listing = dict[str, Any]  # fsspec's `info` of one file


@dataclass(frozen=True)
class Location:
    name: str  # an absolute path, or a URL
    size: int
    version: str  # changes when its files do


def find_bags(names: Iterable[str]) -> list[Location]:
    """Each bag once, however often and by whichever of its files it is named. Folders are searched to any depth."""
    found: list[tuple[Location, set[str]]] = []
    for name in names:
        under = list(_named(name))
        if not under:
            raise RoadcastError(f"There is no bag at or under {name}.")
        found += under
    bags, taken = [], set[str]()
    for location, files in sorted(found, key=lambda pair: (-len(pair[1]), pair[0].name)):
        if taken.isdisjoint(files):
            bags.append(location)
            taken |= files
    return sorted(bags, key=lambda location: location.name)


def is_remote(name: str) -> bool:
    return "://" in name


@contextmanager
def local_bag(name: str) -> Iterator[Path]:
    """A remote bag is downloaded, and removed afterwards."""
    if not is_remote(name):
        yield Path(name)
        return
    with TemporaryDirectory(prefix="roadcast-") as folder:
        path = _download(name, Path(folder))
        try:
            yield path
        except RoadcastError as error:
            raise RoadcastError(str(error).replace(str(path), name)) from error


def kept_copy(name: str, folder: Path) -> Path:
    """A local bag's own path; a remote one is downloaded under `folder`, once."""
    if not is_remote(name):
        return Path(name)
    own = folder / key_of(name)
    if not own.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            (unfinished := Path(scratch, "bag")).mkdir()
            _download(name, unfinished)
            unfinished.rename(own)
    return next(own.iterdir())


def key_of(name: str) -> str:
    """A file name for any bag's name."""
    return sha256(name.encode(errors="surrogateescape")).hexdigest()[:24]


def _download(url: str, folder: Path) -> Path:
    with _reaching(url):
        system, path = url_to_fs(url)
        target = folder / PurePosixPath(path).name
        if not _is_folder(system, path):
            system.get_file(path, str(target))
            return target
        target.mkdir(exist_ok=True)
        for file in _own_files(system.ls(path, detail=True)):
            system.get_file(file["name"], str(target / _base_name(file)))
        return target


@contextmanager
def _reaching(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise RoadcastError(f"{name} does not exist.") from error
    except Exception as error:  # each file system raises its own
        raise RoadcastError(f"{name} cannot be read: {error}") from error


def _named(name: str) -> Iterator[tuple[Location, set[str]]]:
    with _reaching(name):
        system, path = url_to_fs(name)
        is_pattern = has_magic(path) and not system.exists(path)
        for match in system.glob(path) if is_pattern else [path]:
            start = str(PurePosixPath(match).parent) if PurePosixPath(match).name == METADATA else match
            if _is_folder(system, start):
                bags = _under(system, start, set())
            elif is_storage_file(start) or not is_pattern:
                bags = iter([(start, [system.info(start) | {"name": start}])])
            else:
                continue
            for bag, files in bags:
                files = [_detailed(system, file) for file in files]
                marks = [(file["size"], [str(file[key]) for key in _VERSION_KEYS if key in file]) for file in files]
                location = Location(_full_name(system, bag, name), sum(file["size"] or 0 for file in files), str(marks))
                yield location, {_full_name(system, file["name"], name) for file in files}


def _detailed(system: AbstractFileSystem, file: Listing) -> Listing:
    """A link counts as what it points to, and a web server's listing gives only names."""
    if isinstance(system, LocalFileSystem):
        return dict(system.info(str(Path(file["name"]).resolve())))
    return file if file["size"] is not None else dict(system.info(file["name"]), name=file["name"])


def _is_folder(system: AbstractFileSystem, path: str) -> bool:
    """Asking a web server whether a file is a folder would download it."""
    return (isinstance(system, LocalFileSystem) or not is_storage_file(path)) and bool(system.isdir(path))


def _under(system: AbstractFileSystem, folder: str, visited: set[str]) -> Iterator[tuple[str, list[Listing]]]:
    is_local = isinstance(system, LocalFileSystem)
    identity = str(Path(folder).resolve()) if is_local else folder.rstrip("/")
    if identity in visited:
        return
    visited.add(identity)
    entries = sorted(system.ls(folder, detail=True), key=lambda entry: entry["name"])
    if is_local:
        entries = [entry | {"type": "directory" if Path(entry["name"]).is_dir() else "file"} for entry in entries]
        entries = [entry for entry in entries if Path(entry["name"]).exists()]
    files = _own_files(entries)
    names = [_base_name(file) for file in files]
    if METADATA in names or (
        len(names) > 1 and are_parts_of_one(names) and names[0].startswith(PurePosixPath(folder).name)
    ):
        yield folder, files
    else:
        yield from ((file["name"], [file]) for file in files)
    for entry in entries:
        if entry["type"] == "directory":
            yield from _under(system, entry["name"], visited)


def _own_files(entries: list[Listing]) -> list[Listing]:
    return [
        entry
        for entry in entries
        if entry["type"] != "directory" and (_base_name(entry) == METADATA or is_storage_file(_base_name(entry)))
    ]


def _base_name(entry: Listing) -> str:
    return PurePosixPath(entry["name"]).name


def _full_name(system: AbstractFileSystem, path: str, given: str) -> str:
    """A file system's own paths lack the host of an sftp:// URL and the archive of a chained one: `given` has them."""
    if isinstance(system, LocalFileSystem):
        return str(Path(path).resolve())
    if is_remote(path):
        return path.rstrip("/")
    first, *chained = given.split("::")
    protocol, _, rest = first.partition("://")
    host = rest.rstrip("/").removesuffix(system._strip_protocol(first).strip("/")).rstrip("/")
    return "::".join([f"{protocol}://{host}{path.rstrip('/')}", *chained])
