"""An example of a planner's node: forecasts in, an acceleration and a plan out. planner_feed has its logic."""

from contextlib import suppress

import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import AccelStamped, PoseStamped
from nav_msgs.msg import Path
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from roadcast.msg import Forecast
from std_msgs.msg import Header

from planner_feed.example_planner import SILENCE, Command, ExamplePlanner, Settings
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.measurements import BASE_LINK
from roadcast_core.timebase import PATH_TIMES, SECOND


def header(stamp: int) -> Header:
    return Header(stamp=Time(sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id=BASE_LINK)


class ExamplePlannerNode:
    def __init__(self, node: Node) -> None:
        in_metres_a_second = ParameterDescriptor(
            description="Cruising speed, m/s.", read_only=True, dynamic_typing=True
        )
        set_speed = float(node.declare_parameter("set_speed", Settings.set_speed, in_metres_a_second).value)
        self._planner = ExamplePlanner(Settings(set_speed=set_speed))
        self._logger, self._reason, self._stamp = node.get_logger(), "", 0
        self._accelerations = node.create_publisher(AccelStamped, "example_planner/acceleration", 1)
        self._plans = node.create_publisher(Path, "/planning/path", 1)
        # Silence is measured in wall time: a simulated clock may stop together with the forecasts.
        self._watchdog = node.create_timer(SILENCE, self._on_silence, clock=Clock(clock_type=ClockType.STEADY_TIME))
        # The raw bytes become arrays at a small part of the cost of a Python object for each road user.
        node.create_subscription(Forecast, "roadcast/forecast", self._on_forecast, 1, raw=True)

    def _on_forecast(self, data: bytes) -> None:
        self._watchdog.reset()
        forecast = decode_forecast(data)
        self._stamp = forecast.stamp
        self._publish(self._planner.step(forecast))

    def _on_silence(self) -> None:
        self._publish(self._planner.stop())

    def _publish(self, command: Command) -> None:
        acceleration = AccelStamped(header=header(self._stamp))
        acceleration.accel.linear.x = float(command.acceleration)
        self._accelerations.publish(acceleration)
        if len(command.plan):
            poses = [PoseStamped(header=header(self._stamp + round(time * SECOND))) for time in PATH_TIMES]
            for pose, (x, y) in zip(poses, command.plan.tolist(), strict=True):
                pose.pose.position.x, pose.pose.position.y = x, y
            self._plans.publish(Path(header=header(self._stamp), poses=poses))
        if command.reason != self._reason:
            self._reason = command.reason
            self._logger.info(command.reason)


def main() -> None:
    rclpy.init()
    node = Node("example_planner")
    ExamplePlannerNode(node)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
