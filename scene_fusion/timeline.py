"""Decides which stamps belong to the present, and when time itself has jumped.

One input with a wrong clock must never move the timeline, while a bag that loops must move it at once. So stamps
off the timeline are held as strays, and time jumps only when ego motion and an object source agree on the new time.
"""

from collections import deque
from dataclasses import dataclass

from roadcast_core.measurements import Stamped
from roadcast_core.timebase import SECOND
from scene_fusion.input_state import InputState, Role

MAX_LATE = 300_000_000  # ns behind the next frame
MAX_AHEAD = 250_000_000  # ns further than the arrival clock has moved
MAX_GAP = 2 * SECOND
AGREEMENT = 500_000_000  # ns within which two inputs' clocks count as one
MAX_STRAYS = 512


@dataclass(frozen=True, eq=False)
class Entry:
    input: InputState
    arrival: int
    stamp: int  # after the input's time source and offset
    measurement: Stamped

    @property
    def lag(self) -> int:
        return self.arrival - self.stamp


class Timeline:
    def __init__(self, inputs: list[InputState]) -> None:
        self._inputs = inputs
        self._strays: deque[Entry] = deque(maxlen=MAX_STRAYS)
        self.newest: Entry | None = None

    def admits(self, entry: Entry, next_frame: int) -> bool:
        if self.newest is None:
            return False
        elapsed = max(entry.arrival - self.newest.arrival, 0)
        return next_frame - MAX_LATE <= entry.stamp <= self.newest.stamp + min(elapsed + MAX_AHEAD, MAX_GAP)

    def extend(self, entry: Entry) -> None:
        entry.input.note(entry.arrival, entry.stamp)
        if self.newest is None or entry.stamp > self.newest.stamp:
            self.newest = entry
        self._expire(entry.arrival)

    def hold(self, entry: Entry) -> list[Entry]:
        """Keep a stray. If time has jumped, returns the first entries of the new timeline."""
        self._expire(entry.arrival)
        if len(self._strays) == MAX_STRAYS:
            self._drop(self._strays.popleft())
        self._strays.append(entry)
        entry.input.strays += 1
        agreeing = [stray for stray in self._strays if stray.input.strays and abs(stray.lag - entry.lag) <= AGREEMENT]
        if self._outweigh(agreeing, entry.arrival):
            self._strays = deque((stray for stray in self._strays if stray not in agreeing), MAX_STRAYS)
            return agreeing
        if entry.input.is_failing and self.newest is not None:
            entry.input.complain(entry.arrival, self._disagreement(entry, self.newest))
        return []

    def start_afresh(self) -> None:
        self.newest = None
        for state in self._inputs:
            state.start_afresh()

    def finish(self) -> None:
        while self._strays:
            self._drop(self._strays.popleft())

    def _outweigh(self, agreeing: list[Entry], now: int) -> bool:
        roles = {stray.input.role for stray in agreeing}
        if Role.SPEED not in roles:
            return False
        holding = {
            state.role
            for state in self._inputs
            if state.stamp is not None and not state.strays and now - state.arrival <= state.timeout
        }
        if Role.OBJECTS in roles:
            return not {Role.SPEED, Role.OBJECTS} <= holding
        # Ego motion alone still gives frames, STALE ones, once it is plain that no objects are coming.
        return not holding & {Role.SPEED, Role.OBJECTS} and agreeing[-1].stamp - agreeing[0].stamp >= MAX_LATE

    def _expire(self, now: int) -> None:
        while self._strays and now - self._strays[0].arrival > AGREEMENT:
            self._drop(self._strays.popleft())

    def _drop(self, stray: Entry) -> None:
        if self.newest is None:
            reason = "came before ego motion"
        else:
            reason = "too late" if 0 < stray.lag - self.newest.lag < MAX_GAP else "stamp off the common clock"
        stray.input.dropped[reason] += 1

    @staticmethod
    def _disagreement(entry: Entry, newest: Entry) -> str:
        behind, name = (entry.lag - newest.lag) / SECOND, entry.input.name
        return (
            f"The stamps of {entry.input.topic} are {abs(behind):.2f} s {'behind' if behind > 0 else 'ahead of'} those "
            f"of {newest.input.topic}, so it is ignored. If its clock is off, set {name}.time_offset or "
            f"{name}.time_source=receive."
        )
