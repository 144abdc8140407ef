"""The ways to start the nodes, all from the colcon install and from outside the checkout."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
import roadcast
from ament_index_python import get_package_prefix
from autoware_perception_msgs.msg import PredictedObjects
from live.dds.suite import PATIENCE, Listener
from live.installs import assert_complete, assert_replays_like_the_checkout
from rclpy.serialization import deserialize_message

from drive_logs.scripted import cut_in
from drive_logs.sensors import CLEAN, SensorSetup, sense
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.measurements import Detections
from roadcast_core.parameters.loading import from_flat
from roadcast_core.scene import Source, Status
from roadcast_runtime.bag_inputs import write_arrivals
from roadcast_runtime.live.player import Player
from roadcast_runtime.outputs import PREDICTED_OBJECTS

INSTALL = Path(get_package_prefix("roadcast"))
ROADCAST = INSTALL / "bin" / "roadcast"
# What `ros2 launch` does.
LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import AnyLaunchDescriptionSource
service, arguments = LaunchService(), [given.split(":=") for given in sys.argv[2:]]
include = IncludeLaunchDescription(AnyLaunchDescriptionSource(sys.argv[1]), launch_arguments=arguments)
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


@pytest.fixture
def started(tmp_path):
    """Starts a command, with its output in `log`, and ends it and its children after the test."""
    processes = []

    def start(*command):
        with (tmp_path / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log, start_new_session=True)
        processes.append(process)
        return process

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE)


@pytest.fixture
def launched(started):
    pytest.importorskip("launch_ros.actions", reason="launch_ros is not installed")
    folder = INSTALL / "share" / "roadcast" / "launch"
    return lambda file, *arguments: started(sys.executable, "-c", LAUNCH, folder / file, *arguments)


def first_seconds(path, seconds=3, setup=CLEAN, change=lambda arrival: arrival, parameters=None):
    drive = cut_in()
    return write_arrivals(
        path, (change(one) for one in sense(drive, setup) if drive.time_of(one.time) < seconds), parameters
    )


def node_process(parent, stage):
    return next((child for child in psutil.Process(parent.pid).children() if stage in " ".join(child.cmdline())), None)


def assert_respawns_and_stops_on_ctrl_c(process, namespace):
    with Player({}, ros_args=["-r", f"__ns:={namespace}"]) as player:
        listener = Listener(player)
        listener.diagnosis(f"{namespace[1:]}/roadcast_risk: frames", f"{namespace}/roadcast/scene is silent")
        listener.until(lambda: listener.repeats)
        killed = node_process(process, "risk")
        killed.kill()
        listener.until(lambda: not killed.is_running())
        listener.hear(player.linger(0.2))
        listener.diagnosis(f"{namespace[1:]}/roadcast_risk: frames", "")
    nodes = psutil.Process(process.pid).children()
    assert len(nodes) == 5
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 0
    assert not any(node.is_running() for node in nodes)


def test_the_colcon_install_replays_a_bag(tmp_path):
    assert_complete(Path(roadcast.__file__).parents[1])
    assert_replays_like_the_checkout(ROADCAST, tmp_path, os.environ)


def test_run_respawns_a_node_and_stops_all_on_ctrl_c(started):
    assert_respawns_and_stops_on_ctrl_c(started(ROADCAST, "run", "--ros-args", "-r", "__ns:=/ego"), "/ego")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "ego.fornt=3"], "Did you mean ego.front?"),
        (["--set", "cut_in.model=absent.onnx"], "absent.onnx does not exist"),
        (["--set", "radar.topic=/front radar"], "/front radar"),
        (["--ros-args", "-p", "ego.width:=-1.0"], "ego.width cannot be -1.0"),
    ],
)
def test_a_bad_parameter_stops_start_up_with_a_message(started, tmp_path, arguments, words):
    assert started(ROADCAST, "run", *arguments).wait(PATIENCE) == 1
    log = (tmp_path / "log").read_text()
    assert words in log
    assert "Traceback" not in log


def test_the_demo_shows_a_warning_and_its_latency_and_writes_a_report(started, tmp_path):
    assert started(ROADCAST, "demo", "--duration", "7").wait(2 * PATIENCE) == 0
    log = (tmp_path / "log").read_text()
    assert "cut-in from the left" in log
    assert "ms p99" in log
    assert (tmp_path / "out" / "demo" / "report.html").stat().st_size > 10_000


def test_launch_respawns_a_node_and_stops_all_on_ctrl_c(launched):
    assert_respawns_and_stops_on_ctrl_c(launched("roadcast.launch.py", "namespace:=ego"), "/ego")


def test_launch_plays_a_bag_with_the_config_file_and_ends(launched, tmp_path):
    first_seconds(tmp_path / "in.mcap")
    (tmp_path / "car.yaml").write_text("/**:\n  ros__parameters:\n    ego.front: 4.5\n    live.stage_deadline: 5\n")
    with Player({}) as player:
        listener = Listener(player)
        process = launched("roadcast.launch.py", "bag:=in.mcap", "config:=car.yaml", "use_sim_time:=true")
        listener.until(lambda: process.poll() is not None)
    assert process.returncode == 0
    forecasts = [decode_forecast(delivery.data) for delivery in listener.frames]
    assert len(forecasts) >= 70
    assert (forecasts[-1].status, forecasts[-1].ego.front, len(forecasts[-1].objects)) == (Status.OK, 4.5, 3)


@pytest.mark.parametrize(("argument", "words"), [("set:=ego.fornt=3", "ego.fornt"), ("bag:=absent", "absent")])
def test_launch_fails_on_what_no_respawn_can_mend(launched, tmp_path, argument, words):
    assert launched("roadcast.launch.py", argument).wait(PATIENCE) == 1
    assert words in (tmp_path / "log").read_text()


def test_launch_takes_the_place_of_autowares_predictor(launched, tmp_path):
    def tracked(arrival):
        if not isinstance(arrival.measurement, Detections):
            return arrival
        return replace(
            arrival, input="tracked_objects", measurement=replace(arrival.measurement, source=Source.TRACKER)
        )

    recorded = from_flat(
        {
            "tracked_objects.topic": "/perception/object_recognition/tracking/objects",
            "odometry.topic": "/localization/kinematic_state",
        }
    )
    first_seconds(tmp_path / "in.mcap", 2, SensorSetup(radar=False, localised=True), tracked, recorded)
    topic = "/perception/object_recognition/objects"
    with Player({}) as player:
        listener = Listener(player)
        listener.subscribe(topic, PREDICTED_OBJECTS.type)
        process = launched("autoware.launch.py", "bag:=in.mcap", "use_sim_time:=true")
        listener.until(lambda: process.poll() is not None)
    assert len(deserialize_message(listener.heard[topic][-1], PredictedObjects).objects) == 3
