"""Signals of a DBC file, read in SI units."""

from dataclasses import dataclass
from difflib import get_close_matches
from math import pi
from pathlib import Path

import cantools.database
from cantools.database.can import Database, Message, Signal
from cantools.database.errors import DecodeError, UnsupportedDatabaseFormatError

from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import CanFrame
from scene_fusion.rejected import Rejected

MAX_BYTES = 20_000_000
KPH, MPH, DEGREE = 1 / 3.6, 0.44704, pi / 180
UNITS = {
    "speed": {"m/s": 1.0, "mps": 1.0, "km/h": KPH, "kph": KPH, "kmh": KPH, "kmph": KPH, "km/hr": KPH, "mph": MPH},
    "turn rate": {"rad/s": 1.0, "deg/s": DEGREE, "dps": DEGREE},
    "angle": {"rad": 1.0, "deg": DEGREE},
    "distance": {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048},
}
# A degree sign saved in a Windows code page reads as U+FFFD.
SPELLINGS = (
    ("\ufffd", "deg"), ("°", "deg"), ("degrees", "deg"), ("degree", "deg"), ("radians", "rad"), ("meters", "m"),
    ("metres", "m"), ("meter", "m"), ("second", "s"), ("sec", "s"), ("per", "/"), (" ", ""), ("_", ""),
)  # fmt: skip


@dataclass(frozen=True)
class Reading:
    """A signal, and the factor that gives SI units."""

    name: str
    factor: float


def load(path: str, parameter: str) -> Database:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise RoadcastError(f"{parameter}: {path} is over {MAX_BYTES // 10**6} MB, too large for a DBC file.")
        # Not strict: makers' files often have overlapping signals in messages that we never read.
        database = cantools.database.load_file(path, database_format="dbc", encoding="utf-8-sig", strict=False)
    except (OSError, UnsupportedDatabaseFormatError) as error:
        raise RoadcastError(f"{parameter}: {path} cannot be read as a DBC file: {error}") from error
    assert isinstance(database, Database)
    return database


def find_message(database: Database, name: str, parameter: str) -> Message:
    messages = {message.name: message for message in database.messages}
    return messages[_spelled(name, list(messages), f"{parameter}: the DBC has no message")]


def find_signal(message: Message, name: str, parameter: str) -> Signal:
    names = [signal.name for signal in message.signals]
    return message.get_signal_by_name(_spelled(name, names, f"{parameter}: message {message.name} has no signal"))


def reading(message: Message, name: str, quantity: str, parameter: str) -> Reading:
    """`name` is SIGNAL, with a leading minus to flip it and a trailing [UNIT] to overrule the DBC's."""
    name, _, unit = name.strip().rstrip("]").partition("[")
    signal = find_signal(message, name.lstrip("-").strip(), parameter)
    stated = unit or signal.unit or ""
    unit = stated.lower()
    for spelling, plain in SPELLINGS:
        unit = unit.replace(spelling, plain)
    if unit not in UNITS[quantity]:
        raise RoadcastError(
            f"{parameter}: {signal.name} has the unit '{stated}', which is not a {quantity}. Name the right one in "
            f"brackets, as in {signal.name}[{next(iter(UNITS[quantity]))}]; known are {', '.join(UNITS[quantity])}."
        )
    return Reading(signal.name, UNITS[quantity][unit] * (-1 if name.startswith("-") else 1))


def decode(message: Message, frame: CanFrame) -> dict[str, float]:
    """The signals that the frame is long enough for, and that its multiplexer selects."""
    try:
        return message.decode_simple(frame.data, decode_choices=False, allow_truncated=True)  # type: ignore[return-value]
    except (DecodeError, ValueError) as error:
        raise Rejected("undecodable") from error


def _spelled(name: str, names: list[str], complaint: str) -> str:
    if name in names:
        return name
    if len(alike := [other for other in names if other.lower() == name.lower()]) == 1:
        return alike[0]
    close = get_close_matches(name.upper(), names, 3)
    raise RoadcastError(f"{complaint} '{name}'" + (f"; did you mean {' or '.join(close)}?" if close else "."))
