import pytest

from drive_logs.scripted import demo_drive
from drive_logs.sensors import NOISY, sense
from roadcast_cli.main import main
from roadcast_core.parameters.loading import flatten, load_parameters
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import write_arrivals

pytest.importorskip("matplotlib")

from drive_analysis.tuning.sweep import KNOBS, choose, sweep
from drive_analysis.tuning.trials import Tally

HOUR = 90_000  # frames


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    """A cut-in and a crossing pedestrian."""
    drive = demo_drive()
    arrivals = (arrival for arrival in sense(drive, NOISY) if arrival.time < drive.stamps[0] + 15 * SECOND)
    return write_arrivals(tmp_path_factory.mktemp("tuning") / "drive.mcap", arrivals)


@pytest.mark.parametrize("model", KNOBS)
def test_the_parameter_moves_the_alarms_one_way(bag, model):
    knob = KNOBS[model]
    quiet, loud = sweep(knob, [knob.values[0], knob.values[-1]], [bag], load_parameters()).values()
    assert quiet.frames == loud.frames == pytest.approx(375, abs=2)
    assert loud.alarmed_frames >= quiet.alarmed_frames
    assert loud.alarmed_frames + loud.lesser_frames > quiet.alarmed_frames + quiet.lesser_frames
    assert loud.alarms >= 1


@pytest.mark.parametrize(
    ("budget", "chosen", "note"), [(1, 1, "quietest"), (5, 1, "too little"), (25, 2, ""), (99, 4, "")]
)
def test_the_most_sensitive_setting_within_the_budget_is_chosen(budget, chosen, note):
    results = {value: Tally(HOUR, alarms) for value, alarms in ((1, 3), (2, 20), (3, 60), (4, 10))}
    value, notes = choose(results, budget)
    assert value == chosen
    assert note in notes[0] if note else not notes


def test_the_command_writes_a_config_that_loads_and_keeps_the_user_s_settings(bag, tmp_path, capsys):
    options = ["--alarms-per-hour", "100000", "--output", str(tmp_path), "--set", "ego.width=2.1"]
    assert main(["evaluate", "cut_in", str(bag), *options]) == 0
    tuned = flatten(load_parameters(tmp_path / "tuned.yaml"))
    assert (tuned["cut_in.false_alarms_per_hour"], tuned["ego.width"]) == (200, 2.1)
    assert "1 of 1" in capsys.readouterr().out
    assert main(["evaluate", "cut_in", str(bag), *options, "--config", str(tmp_path / "tuned.yaml")]) == 1
    assert "overwrite" in capsys.readouterr().err
    assert main(["evaluate", "vehicles", str(bag), *options]) == 1
    assert "cut_in, scene_risk, pedestrian_risk" in capsys.readouterr().err
