"""Every stage's answer in, the planner's topics out. When frames stop, it says so."""

from collections.abc import Sequence
from dataclasses import replace

from rclpy.serialization import serialize_message

from planner_feed.forecaster import forecast
from roadcast_core.codecs.forecast import as_stale
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import BASE_LINK
from roadcast_core.parameters import Parameters
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import Delivery
from roadcast_runtime.live.diagnostics import Report
from roadcast_runtime.live.join import Joined
from roadcast_runtime.live.node import SILENCE_NS
from roadcast_runtime.live.scene_node import SceneNode
from roadcast_runtime.outputs import FORECAST, OUTPUTS

STALE_PERIOD_NS = 100_000_000


class ForecastNode(SceneNode):
    stage = "forecast"
    awaits = (topics.CUT_IN, topics.TRAJECTORIES, topics.RISK)

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._outputs = {}
        for output in OUTPUTS:
            try:
                self._outputs[output] = self.publisher(output.topic, output.type)
            except RoadcastError as error:
                if not output.on_demand:
                    raise
                self.ros.get_logger().info(f"{output.topic} is off. {error}")
        self._built = dict.fromkeys(self._outputs, 0)
        unfilled = topics.message_class(FORECAST.type)()
        unfilled.header.frame_id = BASE_LINK
        self._last_forecast: bytes = serialize_message(unfilled)
        self._last_stale_time = 0

    @property
    def _stale_time(self) -> int:
        return max(self.last_scene_time + SILENCE_NS, self._last_stale_time + STALE_PERIOD_NS)

    def wake_time(self) -> int:
        return min(super().wake_time() or self._stale_time, self._stale_time)

    def work(self, deliveries: Sequence[Delivery], now: int) -> None:
        super().work(deliveries, now)
        if now >= self._stale_time:
            self._last_stale_time = now
            self._outputs[FORECAST].publish(as_stale(self._last_forecast))

    def answer(self, joined: Joined) -> None:
        result = forecast(joined.scene, *(joined.content(topic) for topic in self.awaits))
        result = replace(result, status=max([result.status, *(answer.status for answer in joined.answers.values())]))
        for output, publisher in self._outputs.items():
            if output.due(result) and (not output.on_demand or publisher.get_subscription_count()):
                data = output.encode(result)
                publisher.publish(data)
                self._built[output] += 1
                if output is FORECAST:
                    self._last_forecast = data

    def reports(self, now: int) -> list[Report]:
        built = {f"messages on {output.topic}": count for output, count in self._built.items()}
        return [replace(report, values={**report.values, **built}) for report in super().reports(now)]
