"""The five nodes, fed in lock-step on simulated time, so that a busy machine changes no result."""

import time
from contextlib import contextmanager

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message

from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.codecs.inputs import decoder, subscriptions
from roadcast_core.measurements import Arrival
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Status
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import steady_time
from roadcast_runtime.live.fusion_node import SimulatedTime
from roadcast_runtime.live.player import Player
from roadcast_runtime.live.supervisor import Supervisor
from roadcast_runtime.outputs import FORECAST
from scene_fusion.fusion import Fusion

PATIENCE = 60  # s


class Listener:
    """Keeps what a player hears."""

    def __init__(self, player, tend=lambda: None):
        self.player, self.tend = player, tend
        self.heard = {}
        self.frames = []  # deliveries of forecasts, without the watchdog's repeats
        self.repeats = []
        self.diagnostics = {}
        self._last_stamp = 0
        self.subscribe(FORECAST.topic, FORECAST.type)
        self.subscribe(topics.DIAGNOSTICS, topics.DIAGNOSTICS_TYPE)

    def subscribe(self, topic, type_name):
        self.heard[topic] = []
        self.player.inbox.subscribe(topic, type_name, topics.RECORDED)

    def hear(self, deliveries):
        for delivery in deliveries:
            self.heard[delivery.topic].append(delivery.data)
            if delivery.topic == topics.DIAGNOSTICS:
                self.diagnostics |= {
                    one.name: one for one in deserialize_message(delivery.data, DiagnosticArray).status
                }
            elif delivery.topic == FORECAST.topic:
                forecast = decode_forecast(delivery.data)
                is_repeat = forecast.status == Status.STALE and forecast.stamp in (0, self._last_stamp)
                (self.repeats if is_repeat else self.frames).append(delivery)
                self._last_stamp = forecast.stamp

    def until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < give_up, "\n".join(
                f"{one.name}: {one.message}" for one in self.diagnostics.values()
            )
            self.tend()
            self.hear(self.player.inbox.take(steady_time() + 20_000_000)[0])

    def diagnosis(self, name, words):
        """Waits for a new status of this name that has these words."""
        self.diagnostics.pop(name, None)
        self.until(lambda: name in self.diagnostics and words in self.diagnostics[name].message)
        return self.diagnostics[name]

    def values(self):
        """Every node's latest figures, by key."""
        return {one.key: one.value for status in self.diagnostics.values() for one in status.values}

    def until_heard_by(self, readers):
        """Until the publishers themselves know of so many subscribers: what they send before then is lost."""
        self.until(
            lambda: all(int(self.values().get(f"subscribers to {topic}", 0)) >= n for topic, n in readers.items())
        )


class Suite(Listener):
    def __init__(self, nodes, player, types, parameters):
        super().__init__(player)
        self.nodes, self._parameters = nodes, parameters
        self._decoders = [
            (one.topic, one.input, decoder(one.input, types[one.topic], parameters))
            for one in subscriptions(parameters)
            if one.topic in types
        ]
        self.expect_fresh_fusion()

    def expect_fresh_fusion(self):
        # A second fusion says how many frames each message closes.
        self._shadow, self._clock = Fusion(self._parameters), SimulatedTime()

    def feed(self, messages, wait=True):
        """The forecasts that these messages give."""
        first = expected = len(self.frames)
        for received, topic, data in messages:
            self.player.publish((received, topic, data))
            now = self._clock.tick(received)
            expected += len(self._shadow.poll(now - 1))
            for name, decode in ((name, decode) for on, name, decode in self._decoders if on == topic):
                if measurement := decode(data):
                    expected += len(self._shadow.push(Arrival(now, name, measurement)))
            if wait:
                self.until(lambda: len(self.frames) >= expected)  # noqa: B023
        return [decode_forecast(delivery.data) for delivery in self.frames[first:]]

    def call(self, service, kind, request):
        node = rclpy.create_node("caller", context=self.player.ros.context, start_parameter_services=False)
        client, executor = node.create_client(kind, service), SingleThreadedExecutor(context=node.context)
        assert client.wait_for_service(PATIENCE)
        future = client.call_async(request)
        rclpy.spin_until_future_complete(node, future, executor, PATIENCE)
        node.destroy_node()
        return future.result()

    def set_parameter(self, stage, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.call(f"/roadcast_{stage}/set_parameters", SetParameters, request).results[0]


@contextmanager
def running(types, *settings):
    arguments = [*(f"--set={setting}" for setting in settings), "--ros-args", "-p", "use_sim_time:=true"]
    with Supervisor(arguments) as nodes, Player(types, clock=True) as player:
        player.wait_for_nodes(nodes.tend)
        suite = Suite(nodes, player, types, load_parameters(None, settings))
        suite.until_heard_by({FORECAST.topic: 1})
        yield suite
