"""What a replay found, and what was wrong with its input, kept in constant memory."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from roadcast_core.health import InputHealth
from roadcast_core.predictions import Intent, Level
from roadcast_core.published import PublishedForecast
from roadcast_core.scene import Status
from roadcast_core.timebase import SECOND
from scene_fusion.fusion import Fusion

MAX_EVENTS_LISTED = 20
MAX_PROBLEMS = 20
HEALTH_PERIOD = SECOND // 2
EPISODE_GAP = 1.0  # s; an alarm that returns sooner is the same one
CUT_IN, SCENE, PEDESTRIAN = "cut-in warnings", "high-risk scenes", "high-risk pedestrians"


class ReplaySummary:
    """Times are given as receive times, and printed as seconds into the bag, which `--start` takes."""

    def __init__(self, bag_start: int) -> None:
        self.statuses: Counter[Status] = Counter()
        self.episodes: Counter[str] = Counter()
        self.events: list[str] = []
        self._start = bag_start
        self._last_on: dict[tuple[str, int], int] = {}
        self._problems: dict[tuple[str, str], str] = {}
        self._health: Sequence[InputHealth] = ()
        self._watched = bag_start

    @property
    def usable(self) -> int:
        return self.statuses.total() - self.statuses[Status.STALE]

    def add(self, forecast: PublishedForecast, time: int) -> None:
        self.statuses[forecast.status] += 1
        self._last_on = {key: last for key, last in self._last_on.items() if time - last < EPISODE_GAP * SECOND}
        for kind, who, text in _alarms(forecast):
            if (kind, who) not in self._last_on:
                self.episodes[kind] += 1
                if len(self.events) < MAX_EVENTS_LISTED:
                    self.events.append(f"{self._seconds(time):8.2f} s  {text}")
            self._last_on[kind, who] = time

    def watch(self, fusion: Fusion, time: int, status: Status = Status.STALE) -> None:
        """Call it for each frame and at the end. While frames are OK it looks only now and then."""
        if status == Status.OK and time < self._watched + HEALTH_PERIOD:
            return
        self._health, self._watched = fusion.health(time), time
        for one in self._health:
            key = one.name, re.sub(r"[-+\d.]+", "", one.problem)  # the same problem, whatever its figures
            if one.problem and key not in self._problems and len(self._problems) < MAX_PROBLEMS:
                self._problems[key] = f"At {self._seconds(time):.1f} s, {one.name}: {one.problem}"

    def input_problems(self) -> list[str]:
        dropped = [
            f"Dropped from {one.topic}: {', '.join(f'{count} ({reason})' for reason, count in one.dropped.items())}."
            for one in self._health
            if one.dropped
        ]
        return [*self._problems.values(), *dropped]

    def lines(self) -> list[str]:
        statuses = ", ".join(f"{self.statuses[status]} {status.name}" for status in Status)
        episodes = ", ".join(f"{kind}: {self.episodes[kind]}" for kind in (CUT_IN, SCENE, PEDESTRIAN))
        unlisted = self.episodes.total() - len(self.events)
        more = [f"  and {unlisted} more, which `roadcast report` shows."] if unlisted else []
        return [f"{self.statuses.total()} forecasts: {statuses}.", f"{episodes.capitalize()}.", *self.events, *more]

    def _seconds(self, time: int) -> float:
        return (time - self._start) / SECOND


def _alarms(forecast: PublishedForecast) -> Iterator[tuple[str, int, str]]:
    if forecast.status == Status.STALE:
        return
    users, people, scene = forecast.objects, forecast.pedestrians, forecast.risk
    for row in forecast.cut_ins.warning.nonzero()[0]:
        intent = forecast.cut_ins.probabilities[row]
        side = "left" if intent[Intent.LEFT_CUT_IN] >= intent[Intent.RIGHT_CUT_IN] else "right"
        yield CUT_IN, users.id[row], f"cut-in from the {side}: object {users.id[row]} at {users.position[row, 0]:.0f} m"
    if scene.level == Level.HIGH:
        yield SCENE, 0, "high scene risk" + (f": object {scene.object_ids[0]}" if len(scene.object_ids) else "")
    for row in (people.valid & (people.level == Level.HIGH)).nonzero()[0]:
        yield (
            PEDESTRIAN,
            users.id[row],
            f"high pedestrian risk: object {users.id[row]} at {users.position[row, 0]:.0f} m",
        )
