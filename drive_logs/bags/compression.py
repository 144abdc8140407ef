"""The compression formats of bags. Each gives what it can of data that was cut short."""

import bz2
from collections.abc import Callable
from pathlib import Path

import lz4.frame
import zstandard

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_EXPANDERS: dict[str, Callable[[bytes], bytes]] = {
    "": lambda data: data,
    "none": lambda data: data,
    "zstd": lambda data: zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(data),
    "lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data),
    "bz2": lambda data: bz2.BZ2Decompressor().decompress(data),
}


def expanded(data: bytes, compression: str) -> bytes:
    """Raises ValueError on damaged data."""
    if compression not in _EXPANDERS:
        raise ValueError(f"unknown compression {compression!r}")
    try:
        return _EXPANDERS[compression](data)
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise ValueError(f"its {compression} data cannot be decompressed") from error


def expand_file(source: Path, target: Path) -> None:
    """Undoes rosbag2's file compression. Raises ValueError on damaged data."""
    with source.open("rb") as compressed, target.open("wb") as plain:
        try:
            zstandard.ZstdDecompressor().copy_stream(compressed, plain)
        except zstandard.ZstdError as error:
            raise ValueError("its zstd data cannot be decompressed") from error
