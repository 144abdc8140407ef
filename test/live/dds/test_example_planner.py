import subprocess

from ament_index_python import get_package_prefix
from geometry_msgs.msg import AccelStamped
from live.dds.suite import running
from rclpy.serialization import deserialize_message

from benchmarks.scenes import as_messages
from drive_logs.scripted import brakes, straight_road
from drive_logs.sensors import sense
from roadcast_runtime.live import topics
from roadcast_runtime.outputs import FORECAST

ACCELERATION = "example_planner/acceleration"


def test_it_cruises_brakes_for_the_lead_feeds_its_plan_back_and_stops_on_silence():
    types, messages = as_messages(sense(straight_road(5, 10.0, [brakes(45, 0, 10, start=2, deceleration=7)])))
    program = f"{get_package_prefix('roadcast')}/lib/roadcast/example_planner"
    with running(types, "live.stage_deadline=10") as suite:
        planner = subprocess.Popen([program, "--ros-args", "-p", "set_speed:=12"])
        try:
            suite.subscribe(ACCELERATION, "geometry_msgs/msg/AccelStamped")
            suite.subscribe(topics.SCENE, topics.CODECS[topics.SCENE].type)

            def command():
                return deserialize_message(suite.heard[ACCELERATION][-1], AccelStamped)

            def after(part):
                for message in part:
                    for forecast in suite.feed([message]):
                        stamp = forecast.stamp % 10**9
                        suite.until(lambda: command().header.stamp.nanosec == stamp)  # noqa: B023
                return command().accel.linear.x

            suite.until_heard_by({FORECAST.topic: 2, topics.SCENE: 5})
            suite.until(lambda: suite.heard[ACCELERATION])
            assert command().accel.linear.x < 0
            assert after(messages[: 1 + 4 * 50]) > 0
            assert topics.CODECS[topics.SCENE].decode(suite.heard[topics.SCENE][-1]).content.ego.has_plan
            assert after(messages[1 + 4 * 50 :]) < -2.5

            assert after(messages[: 1 + 4 * 50]) > -2
            suite.nodes.processes["forecast"].kill()
            heard = len(suite.heard[ACCELERATION])
            suite.until(lambda: len(suite.heard[ACCELERATION]) > heard + 2)
            assert command().accel.linear.x <= -2
        finally:
            planner.terminate()
        assert planner.wait(30) == 0
