"""What the four nodes after fusion share: each scene is joined with earlier stages' answers, and then answered."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import Delivery, overtaken, steady_time
from roadcast_runtime.live.diagnostics import Report, Severity
from roadcast_runtime.live.join import Join, Joined
from roadcast_runtime.live.node import SILENCE_NS, LiveNode


class SceneNode(LiveNode):
    """Answers each scene as soon as the stages that it `awaits` have, or its share of the deadline has passed."""

    awaits: ClassVar[tuple[str, ...]] = ()
    deadline_share: ClassVar[float] = 1.0

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._join = Join(self.awaits, round(self.stage_deadline * self.deadline_share))
        self._cost = 0  # ns that the last answer took
        self.last_scene_time = 0

    def subscribe(self) -> None:
        for topic in (*self.awaits, topics.SCENE):
            self.inbox.subscribe(topic, topics.CODECS[topic].type, topics.RELIABLE)
        self.last_scene_time = steady_time()

    @abstractmethod
    def answer(self, joined: Joined) -> None: ...

    def wake_time(self) -> int | None:
        return self._join.deadline

    def work(self, deliveries: Sequence[Delivery], now: int) -> None:
        too_late = overtaken(deliveries, now, self.stage_deadline - self._cost)
        for delivery, is_too_late in zip(deliveries, too_late, strict=True):
            if is_too_late and delivery.topic == topics.SCENE:
                self.note_dropped_frame()
            else:
                self._add(delivery)
        for joined in self._join.release(now):
            started = steady_time()
            self.answer(joined)
            finished = steady_time()
            self._cost = finished - started
            self.times.add(finished - joined.received)
            for topic in self.awaits:
                if topic not in joined.answers:
                    fault = "is silent or too slow" if self._join.is_absent(topic) else "missed a frame"
                    self.note_trouble(topic, f"{self.ros.resolve_topic_name(topic)} {fault}.")

    def _add(self, delivery: Delivery) -> None:
        try:
            message = topics.CODECS[delivery.topic].decode(delivery.data)
        except RoadcastError as error:
            self.note_trouble(f"damaged {delivery.topic}", str(error))
            return
        if delivery.topic == topics.SCENE:
            self._join.add_scene(message.content, delivery.received)
            self.last_scene_time = delivery.received
        else:
            self._join.add_answer(delivery.topic, message, delivery.received)

    def reports(self, now: int) -> list[Report]:
        if now - self.last_scene_time < SILENCE_NS:
            return super().reports(now)
        silent = f"{self.ros.resolve_topic_name(topics.SCENE)} is silent."
        return [replace(report, severity=Severity.ERROR, message=silent) for report in super().reports(now)]
