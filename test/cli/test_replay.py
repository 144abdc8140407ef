import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from drive_logs.bags.reader import open_bag
from drive_logs.scripted import LANE_WIDTH, changes_lane, straight_road
from drive_logs.sensors import SensorSetup, sense
from roadcast_cli.main import main
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.parameters.loading import from_flat, load_parameters
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME_NS, SECOND
from roadcast_core.version import VERSION
from roadcast_runtime.bag_inputs import write_arrivals

FORECAST = "/roadcast/forecast"


@pytest.fixture(scope="module")
def arrivals():
    """A radar alone sees a car that crosses the line at 3 s."""
    drive = straight_road(4, 20, [changes_lane(25, LANE_WIDTH, 19.6, 0, 1, 4)], rate=10)
    return list(sense(drive, SensorSetup(camera=False)))


@pytest.fixture
def bag(arrivals, tmp_path):
    return write_arrivals(tmp_path / "in.mcap", arrivals)


def replay(bag, *options, name="out.mcap"):
    output = bag.with_name(name)
    return main(["replay", str(bag), "--output", str(output), *options]), output


def forecasts(output):
    with open_bag(output) as written:
        return list(written.messages([FORECAST]))


def test_summary_timing_and_provenance(bag, capsys):
    code, output = replay(bag, "--set", "ego.front=3.7")
    printed = capsys.readouterr()
    assert (code, printed.err) == (0, "")
    assert "Cut-in warnings: 1" in printed.out and "cut-in from the left" in printed.out
    times = [time for time, _, _ in forecasts(output)]
    assert len(times) >= 97 and np.median(np.diff(times)) == FRAME_NS
    with open_bag(output) as written:
        made_by = written.metadata["roadcast"]
    model = Path(__file__).parents[2] / "cutin_prediction/models/cut_in.onnx"
    assert (made_by["version"], made_by["format"]) == (VERSION, "1")
    assert from_flat(json.loads(made_by["parameters"])) == load_parameters(None, ["ego.front=3.7"])
    assert json.loads(made_by["sha256"])[model.name] == sha256(model.read_bytes()).hexdigest()


def test_copied_inputs_replay_to_the_same_forecasts(bag):
    first = replay(bag, "--copy-inputs")[1]
    assert forecasts(replay(first, name="again.mcap")[1]) == forecasts(first)
    with open_bag(first) as written, open_bag(bag) as source:
        assert list(written.messages(source.topics)) == list(source.messages(source.topics))


def test_start_keeps_the_mounting_that_came_before_it(bag, arrivals):
    found = [decode_forecast(data) for _, _, data in forecasts(replay(bag, "--start=2", "--duration=1")[1])]
    assert [(found[i].stamp - arrivals[0].time) / SECOND for i in (0, -1)] == pytest.approx([2, 2.9], abs=0.04)
    assert found[-1].status == Status.OK and found[-1].objects.position[0, 0] == pytest.approx(23.8, abs=0.5)


def test_guessed_topic_is_printed_as_a_setting(arrivals, tmp_path, capsys):
    bag = write_arrivals(tmp_path / "in.mcap", arrivals[:30], load_parameters(None, ["radar.topic=/car7/radar"]))
    assert replay(bag)[0] == 0 and "--set radar.topic=/car7/radar" in capsys.readouterr().out


def test_dropped_messages_and_a_dead_sensor_are_reported(arrivals, tmp_path, capsys):
    start = arrivals[0].time
    kept = [one for one in arrivals if one.input != "radar" or one.time < start + 2 * SECOND]
    twist = next(one for one in kept[20:] if one.input == "twist")
    kept.insert(kept.index(twist), replace(twist, measurement=replace(twist.measurement, vx=np.nan)))
    assert replay(write_arrivals(tmp_path / "in.mcap", kept))[0] == 0
    errors = capsys.readouterr().err
    assert "Dropped from /vehicle/twist: 1 (" in errors and errors.count("/radar/tracks has been silent") == 1


@pytest.mark.parametrize(
    ("absent", "options", "cause"),
    [
        ("twist", [], "has no ego motion; its topics are /camera/lanes"),
        ("radar", [], "has no source of objects"),
        ("tf_static", [], "no static transform joins its frame 'radar'"),
        ("", ["--set", "radar.topic=/front"], "no messages on /front (radar.topic)"),
        ("", ["--set", "radar.time_offset=100"], "gives no usable forecast"),
        ("", ["--set", "radar.topik=/x"], "Did you mean radar.topic?"),
        ("", ["--start", "99"], "3.9 s long"),
        ("", ["--config", "absent.yaml"], "absent.yaml does not exist"),
    ],
)
def test_failure_is_one_line_and_leaves_no_output(absent, options, cause, arrivals, tmp_path, capsys):
    bag = write_arrivals(tmp_path / "in.mcap", [one for one in arrivals if one.input != absent])
    assert replay(bag, *options)[0] == 1
    errors = capsys.readouterr().err
    assert cause in errors and errors.count("\n") == 1 and list(tmp_path.iterdir()) == [bag]


def test_no_input_is_overwritten(bag, tmp_path, capsys):
    content, config = bag.read_bytes(), tmp_path / "car.yaml"
    config.write_text("ego.front: 4")
    (tmp_path / "link.mcap").symlink_to(bag)
    for name in ("in.mcap", "link.mcap", "car.yaml"):
        assert replay(bag, "--config", str(config), name=name)[0] == 1
    assert (bag.read_bytes(), config.read_text()) == (content, "ego.front: 4")
    assert capsys.readouterr().err.count("never overwrites") == 2


def test_training_without_data_says_what_to_give(tmp_path, capsys):
    assert main(["train", "cut-in", "--data", str(tmp_path / "absent")]) == 1
    assert "--data" in capsys.readouterr().err
