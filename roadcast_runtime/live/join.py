"""Pairs each scene with the earlier stages' answers to it. The risk and forecast nodes share it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from roadcast_core.codecs.stages import Frame, StageMessage
from roadcast_core.scene import Scene

MISSES_UNTIL_ABSENT = 3
REMEMBERED_FRAMES = 32


@dataclass(eq=False)
class Joined:
    scene: Scene
    frame: Frame
    received: int
    answers: dict[str, StageMessage[Any]] = field(default_factory=dict)

    def content(self, stage: str) -> Any:
        """None where the stage gave no answer."""
        return self.answers[stage].content if stage in self.answers else None


class Join:
    """Releases scenes in order, each when its answers are in or its deadline has passed.

    A stage that misses several deadlines running is absent: nothing waits for it until it answers in time again.
    Times are in ns on any one clock.
    """

    def __init__(self, stages: Sequence[str], wait: int) -> None:
        self._wait = wait
        self._waiting: deque[Joined] = deque()
        self._recent: dict[Frame, int] = {}  # when each scene was received
        self._answers: dict[str, dict[Frame, StageMessage[Any]]] = {stage: {} for stage in stages}
        self._misses = dict.fromkeys(stages, 0)

    @property
    def deadline(self) -> int | None:
        return self._waiting[0].received + self._wait if self._waiting else None

    def is_absent(self, stage: str) -> bool:
        return self._misses[stage] >= MISSES_UNTIL_ABSENT

    def add_scene(self, scene: Scene, received: int) -> None:
        frame = Frame(scene.epoch, scene.stamp)
        self._waiting.append(Joined(scene, frame, received))
        _remember(self._recent, frame, received)
        for stage, answers in self._answers.items():
            if frame in answers:  # it overtook its scene on the way here
                self._misses[stage] = 0

    def add_answer(self, stage: str, answer: StageMessage[Any], received: int) -> None:
        if answer.frame not in self._recent:
            _remember(self._answers[stage], answer.frame, answer)
            return
        if received - self._recent[answer.frame] <= self._wait:
            self._misses[stage] = 0
        if any(joined.frame == answer.frame for joined in self._waiting):
            _remember(self._answers[stage], answer.frame, answer)

    def release(self, now: int) -> list[Joined]:
        released = []
        while self._waiting:
            joined = self._waiting[0]
            awaited = [stage for stage in self._answers if self._may_come(stage, joined.frame)]
            if awaited and now < joined.received + self._wait:
                break
            for stage in awaited:
                self._misses[stage] += 1
            for stage, answers in self._answers.items():
                if answer := answers.pop(joined.frame, None):
                    joined.answers[stage] = answer
            released.append(self._waiting.popleft())
        return released

    def _may_come(self, stage: str, frame: Frame) -> bool:
        """Stages answer in order, so an answer to a later scene means that this one was skipped."""
        answers = self._answers[stage]
        if frame in answers or self.is_absent(stage):
            return False
        return not any(joined.frame in answers for joined in self._waiting)


def _remember(memory: dict[Frame, Any], frame: Frame, value: Any) -> None:
    memory[frame] = value
    if len(memory) > REMEMBERED_FRAMES:
        del memory[next(iter(memory))]
