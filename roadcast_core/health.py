"""What fusion says of its inputs, for diagnostics and for replay's summary."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InputHealth:
    name: str  # a key of `Parameters.inputs`
    topic: str
    messages: int
    rate: float  # Hz, lately
    age: float  # s since its last usable message arrived; NO_TIME if none has
    silent: bool  # it was in use and has stopped, or it is needed and has not started
    dropped: dict[str, int]  # by reason, since start-up
    problem: str  # a sentence that names what is wrong now; empty if nothing is
