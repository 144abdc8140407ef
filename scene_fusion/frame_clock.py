"""Decides when each 40 ms frame is complete, from arrival times and stamps alone, live and in replay alike."""

from roadcast_core.timebase import FRAME_NS
from scene_fusion.input_state import InputState, Role
from scene_fusion.timeline import MAX_LATE, Entry

JITTER = 12_000_000  # ns by which a sensor's next stamp may come early, or a third of its period if less
MAX_PENDING = 2048  # measurements; reached only when stamps stand still


class FrameClock:
    def __init__(self, inputs: list[InputState], first_frame: int, wait: int) -> None:
        self._inputs = inputs
        self._wait = wait
        self._pending: list[Entry] = []
        self.next_frame = first_frame
        # Kept between changes, because a CAN bus asks thousands of times a second and changes nothing.
        self._deadline: int | None = None
        self._deadline_known = False

    def add(self, entry: Entry) -> None:
        self._deadline_known = False
        if len(self._pending) < MAX_PENDING:
            self._pending.append(entry)
        else:
            entry.input.dropped["too many for one frame"] += 1

    def deadline(self) -> int | None:
        """The arrival time at which the next frame closes; None while only another message can close it."""
        if not self._deadline_known:
            self._deadline, self._deadline_known = self._next_deadline(), True
        return self._deadline

    def _next_deadline(self) -> int | None:
        frame = self.next_frame
        heard = [(state.stamp, state) for state in self._inputs if state.stamp is not None]
        newest = max(stamp for stamp, _ in heard)
        if frame > newest and not any(frame < stamp + state.period * 0.9 for stamp, state in heard if stamp == newest):
            return None  # all input has stopped or paused, so time has too
        ego_stamp, ego = max((pair for pair in heard if pair[1].role is Role.SPEED), key=lambda pair: pair[0])
        if ego_stamp > frame + self._wait or newest > frame + MAX_LATE + self._wait:
            return ego.arrival
        # A bag played slowly makes each lag longer than the last, so the latest one counts as well.
        usual = frame + max(ego.lag, ego.arrival - ego_stamp)
        if any(self._is_awaited(state, stamp, ego) for stamp, state in heard):
            return usual + self._wait
        return ego.arrival if ego_stamp >= frame else usual

    def close(self) -> tuple[int, list[Entry]]:
        """The next frame's stamp and its measurements, oldest first."""
        frame = self.next_frame
        self.next_frame += FRAME_NS
        self._deadline_known = False
        taken = [entry for entry in self._pending if entry.stamp <= frame]
        self._pending = [entry for entry in self._pending if entry.stamp > frame]
        # DDS delivers equal stamps on different topics in any order; the result must not depend on it.
        return frame, sorted(taken, key=lambda entry: (entry.stamp, entry.input.name))

    def _is_awaited(self, state: InputState, stamp: int, ego: InputState) -> bool:
        if not state.period:
            return self.next_frame - stamp <= state.timeout
        due = stamp + state.period - min(JITTER, state.period // 3) <= self.next_frame <= stamp + state.timeout
        return due and state.lag <= ego.lag + self._wait
