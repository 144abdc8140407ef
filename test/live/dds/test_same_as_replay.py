from itertools import islice

from live.dds.suite import running

from drive_logs.bags.reader import open_bag
from drive_logs.datasets import comma, kitti
from drive_logs.scripted import demo_drive
from drive_logs.sensors import SensorSetup, sense
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Status
from roadcast_runtime.bag_inputs import BagInputs, write_arrivals
from roadcast_runtime.live.player import live_inputs
from roadcast_runtime.outputs import FORECAST
from roadcast_runtime.replay import Replay


def assert_live_equals_replay(arrivals, folder, *settings):
    parameters = load_parameters(None, settings)
    with open_bag(write_arrivals(folder / "in.mcap", arrivals, parameters)) as bag:
        inputs = BagInputs(bag, parameters)
        replayed = [forecast for _, forecast in Replay(inputs).forecasts(inputs.records())]
        types, messages = live_inputs(inputs, parameters)
        with running(types, "live.stage_deadline=10", *settings) as suite:
            suite.feed(messages)
    assert sum(forecast.status == Status.OK and len(forecast.scene.users) > 0 for forecast in replayed) > 100
    assert len(suite.frames) >= len(replayed) - 3  # only replay knows that the bag has ended, and closes open frames
    differing = [i for i, live in enumerate(suite.frames) if live.data != FORECAST.encode(replayed[i])]
    assert differing == []
    return replayed


def test_a_real_cars_two_can_buses_give_the_same_bytes(data, tmp_path):
    assert_live_equals_replay(islice(comma.can_arrivals(data), 10_000), tmp_path, *comma_settings(data))


def test_a_real_detector_at_10_hz_gives_the_same_bytes(data, tmp_path):
    assert_live_equals_replay(islice(next(kitti.drives(data)).arrivals(), 200), tmp_path)


def test_a_noisy_drive_with_a_cut_in_and_a_crossing_gives_the_same_bytes(tmp_path):
    drive = demo_drive()
    arrivals = sense(drive, SensorSetup(noise=1, misses=0.05, localised=True))
    replayed = assert_live_equals_replay((one for one in arrivals if drive.time_of(one.time) < 16), tmp_path)
    assert any(forecast.cut_ins.warning.any() for forecast in replayed)
    assert any(forecast.risks.pedestrians.level.any() for forecast in replayed)


def comma_settings(data):
    folder = data / "comma2k19" / "dbc"
    radar = "messages=TRACK_A_*", "x=LONG_DIST", "y=-LAT_DIST", "vx=REL_SPEED", "valid=VALID"
    motion = f"dbc={folder / 'toyota_2017.dbc'}", "speed=SPEED.SPEED", "yaw_rate=KINEMATICS.YAW_RATE"
    return [f"can.{one}" for one in motion] + [
        f"can_radar.{one}" for one in (f"dbc={folder / 'toyota_adas.dbc'}", *radar)
    ]
