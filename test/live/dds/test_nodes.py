"""Parameters, outputs on demand, and inputs of other types, on running nodes."""

import numpy as np
import pytest
from autoware_perception_msgs.msg import PredictedObjects
from autoware_vehicle_msgs.msg import VelocityReport
from live.dds.suite import Listener, running
from rcl_interfaces.srv import GetParameters
from rclpy.serialization import deserialize_message, serialize_message

from benchmarks.scenes import BUS_RATE, DBC, as_messages, crowd_arrivals, with_busy_bus
from drive_logs.scripted import cut_in
from drive_logs.sensors import SensorSetup, sense
from roadcast_core.codecs.inputs import type_names
from roadcast_core.parameters.describe import declarations
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Status
from roadcast_runtime.live import topics
from roadcast_runtime.live.player import Player
from roadcast_runtime.live.ros_parameters import TUNED_BY
from roadcast_runtime.live.supervisor import Supervisor
from roadcast_runtime.outputs import MARKERS, PREDICTED_OBJECTS

TYPES, DRIVE = as_messages(sense(cut_in(), SensorSetup(localised=True)))
A_SECOND = DRIVE[: 1 + 5 * 25]
TUNABLE = [one for one in declarations().values() if one.tunable]
CUT_IN_RATE = next(one for one in TUNABLE if one.name.startswith("cut_in."))


@pytest.fixture(scope="class")
def suite():
    with running(TYPES, "live.stage_deadline=10") as suite:
        yield suite


class TestRunningNodes:
    def test_a_tuned_parameter_takes_effect(self, suite):
        def warned_frames(rate):
            assert suite.set_parameter("cut_in", CUT_IN_RATE.name, rate).successful
            return sum(forecast.cut_ins.warning.any() for forecast in suite.feed(DRIVE[: 1 + 5 * 175]))

        least, most = CUT_IN_RATE.limits
        assert warned_frames(int(most)) > warned_frames(float(least))
        request = GetParameters.Request(names=[CUT_IN_RATE.name, "ego.front"])
        shown = suite.call("/roadcast_cut_in/get_parameters", GetParameters, request).values
        assert [value.double_value for value in shown] == [least, 3.6]

    def test_every_tunable_parameter_has_a_node_that_takes_it(self, suite):
        for one in TUNABLE:
            assert suite.set_parameter(TUNED_BY[one.name.partition(".")[0]], one.name, one.default).successful

    @pytest.mark.parametrize(
        ("node", "name", "value", "reason"),
        [
            ("risk", "scene_risk.sensitivity", -1.0, "it takes a number from"),
            ("risk", "scene_risk.sensitivity", "high", "it takes a number from"),
            ("cut_in", "scene_risk.sensitivity", 2.0, "set it on roadcast_risk"),
            ("fusion", "ego.front", 4.0, "only at start-up"),
            ("fusion", "use_sim_time", False, "only at start-up"),
            ("fusion", "ego.fornt", 4.0, "declared"),
        ],
    )
    def test_any_other_change_is_refused_with_the_reason(self, suite, node, name, value, reason):
        result = suite.set_parameter(node, name, value)
        assert not result.successful
        assert reason in result.reason

    def test_autoware_and_markers_come_to_those_who_subscribe(self, suite):
        suite.feed(A_SECOND)
        suite.diagnosis("roadcast_forecast: frames", "")
        for output in (MARKERS, PREDICTED_OBJECTS):
            assert suite.values()[f"messages on {output.topic}"] == "0"
            suite.subscribe(output.topic, output.type)
        suite.until_heard_by({MARKERS.topic: 1, PREDICTED_OBJECTS.topic: 1})
        last = suite.feed(A_SECOND)[-1]
        suite.until(lambda: len(suite.heard[MARKERS.topic]) >= 8 and len(suite.heard[PREDICTED_OBJECTS.topic]) >= 20)
        predicted = deserialize_message(suite.heard[PREDICTED_OBJECTS.topic][-1], PredictedObjects)
        assert predicted.header.frame_id == "map"
        np.testing.assert_array_equal([one.object_id.uuid for one in predicted.objects], last.objects.uuid)

    def test_each_stage_reports_its_latency(self, suite):
        suite.feed(A_SECOND)
        for stage in ("fusion", "cut_in", "trajectories", "risk", "forecast"):
            values = {one.key: one.value for one in suite.diagnosis(f"roadcast_{stage}: frames", "").values}
            assert 0 < float(values["latency p50 (ms)"]) <= float(values["latency p99 (ms)"])


def test_fusion_follows_a_publishers_type_and_names_one_that_it_cannot_read():
    types = {"/vehicle/twist": type_names.VELOCITY_REPORT, "/radar/tracks": type_names.IMU}
    with Supervisor(nodes=["fusion"]) as nodes, Player(types) as player:
        listener = Listener(player, nodes.tend)
        listener.diagnosis("roadcast_fusion: radar", "/radar/tracks carries sensor_msgs/msg/Imu, but must carry")
        listener.diagnosis("roadcast_fusion: camera", "Nothing has arrived on /camera/detections")
        listener.subscribe(topics.SCENE, topics.CODECS[topics.SCENE].type)
        report = VelocityReport(longitudinal_velocity=7.0)

        def drive_on():
            report.header.stamp = player.ros.get_clock().now().to_msg()
            player.publish((0, "/vehicle/twist", serialize_message(report)))
            return listener.heard[topics.SCENE]

        listener.until(drive_on)
    scene = topics.CODECS[topics.SCENE].decode(listener.heard[topics.SCENE][0]).content
    assert (scene.status, scene.ego.speed) == (Status.STALE, pytest.approx(7))


def test_a_busy_can_bus_loses_no_frame(tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    settings = f"can.dbc={tmp_path / 'car.dbc'}", "can.speed=MOTION.SPEED", "can.yaw_rate=MOTION.YAW"
    types, messages = as_messages(with_busy_bus(crowd_arrivals(3, 1.0)), load_parameters(None, settings))
    with running(types, "live.stage_deadline=10", *settings) as suite:
        last = suite.feed(messages)[-1]
        counts = {one.key: one.value for one in suite.diagnosis("roadcast_fusion: can", "OK").values}
    assert (last.status, last.ego.speed, len(last.objects)) == (Status.OK, pytest.approx(2), 3)
    assert int(counts["messages"]) == BUS_RATE
