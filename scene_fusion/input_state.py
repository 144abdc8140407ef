"""What is known of one input's timing and health."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

import numpy as np

from roadcast_core.arrays import Mask
from roadcast_core.health import InputHealth
from roadcast_core.timebase import NO_TIME, SECOND
from scene_fusion.rejected import ABSURD, Rejected

MIN_TIMEOUT = 220_000_000  # ns; with one frame's delay, silence shows in the status within 0.3 s
TIMEOUT_PERIODS = 2.2  # a slow sensor may lose one message without being called silent
PROBLEM_SHOWN = SECOND
PERSISTENT = 3  # bad messages in a row that mean a fault, not one slip
REMEMBERED = 9  # messages over which period and lag are medians


class Role(Enum):
    SPEED = "ego motion"
    OBJECTS = "objects"
    AID = "aid"  # streams without which the forecast is worse: lanes, IMU
    OCCASIONAL = "occasional"  # may come at any time, or once


class InputState:
    def __init__(self, name: str, topic: str, role: Role) -> None:
        self.name, self.topic, self.role = name, topic, role
        self.messages = 0
        self.dropped: Counter[str] = Counter()
        self.strays = 0  # messages in a row whose stamps were off the timeline
        self._rejections = 0  # in a row
        self._problem, self._problem_time = "", 0
        self._usable_arrival: int | None = None
        self.start_afresh()

    def start_afresh(self) -> None:
        self.stamp: int | None = None  # the newest on the timeline
        self.arrival = 0
        self.period = 0  # ns; 0 until known
        self.lag = 0  # the usual arrival time minus stamp
        self.used_at: int | None = None  # the last frame that took a measurement from it
        self._intervals: deque[int] = deque(maxlen=REMEMBERED)
        self._lags: deque[int] = deque(maxlen=REMEMBERED)

    def note(self, arrival: int, stamp: int) -> None:
        """A message on the timeline."""
        self.strays = 0
        if self.stamp is not None:
            if stamp <= self.stamp:
                return
            self._intervals.append(stamp - self.stamp)
            self.period = sorted(self._intervals)[(len(self._intervals) - 1) // 2]
        self._lags.append(arrival - stamp)
        self.lag = sorted(self._lags)[len(self._lags) // 2]
        self.stamp, self.arrival = stamp, arrival

    @contextmanager
    def using(self, now: int, frame: int | None = None) -> Iterator[None]:
        """Counts the measurement that the block takes in as used, or as dropped if it is rejected."""
        try:
            yield
        except Rejected as rejection:
            self.reject(now, rejection)
        else:
            self._usable_arrival, self.used_at, self._rejections = now, frame, 0

    def reject(self, now: int, rejection: Rejected) -> None:
        self.dropped[rejection.reason] += rejection.count
        self._rejections += 1
        if rejection.advice or self.is_failing:
            self.complain(now, rejection.advice or f"Messages on {self.topic} are dropped as {rejection.reason}.")

    def sift(self, sane: Mask) -> Mask:
        """Count a message's absurd rows. One with nothing else is rejected, as a sensor of garbage is no sensor."""
        if absurd := len(sane) - int(np.count_nonzero(sane)):
            if absurd == len(sane):
                raise Rejected(ABSURD, count=absurd)
            self.dropped[ABSURD] += absurd
        return sane

    @property
    def is_failing(self) -> bool:
        return max(self.strays, self._rejections) >= PERSISTENT

    def complain(self, now: int, advice: str) -> None:
        self._problem, self._problem_time = advice, now

    @property
    def timeout(self) -> int:
        return max(MIN_TIMEOUT, round(TIMEOUT_PERIODS * self.period))

    def is_live(self, frame: int) -> bool:
        return self.used_at is not None and frame - self.used_at <= self.timeout

    def health(self, now: int, role_is_served: bool) -> InputHealth:
        age = NO_TIME if self._usable_arrival is None else (now - self._usable_arrival) / SECOND
        stopped = self.role is not Role.OCCASIONAL and age > self.timeout / SECOND
        problem = self._problem if now - self._problem_time <= PROBLEM_SHOWN else ""
        if stopped and not problem:
            problem = f"{self.topic} has been silent for {age:.1f} s."
        missing = not role_is_served and not self.messages
        if missing:
            problem = f"Nothing has arrived on {self.topic}, and no other input gives {self.role.value}."
        rate = SECOND / self.period if self.period and not stopped else 0.0
        return InputHealth(
            self.name, self.topic, self.messages, rate, age, stopped or missing, dict(self.dropped), problem
        )
