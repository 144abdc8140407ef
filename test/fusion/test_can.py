import struct

import numpy as np
import pytest
from fusion_support import at, fuse, stamp

from drive_logs.datasets import comma
from drive_logs.scripted import straight_road
from drive_logs.sensors import sense
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import norm
from roadcast_core.measurements import CanFrame
from roadcast_core.scene import Status

DBC = """VERSION ""

BO_ 2147483904 WHEELS: 8 ECU
 SG_ SPEED : 0|16@1+ (0.01,0) [0|300] "{speed}" ECU
 SG_ GEAR : 16|8@1+ (1,0) [0|3] "" ECU

BO_ 256 CHASSIS: 8 ECU
 SG_ YAW : 0|16@1- (0.01,0) [-100|100] "{yaw}" ECU
 SG_ STEERING : 16|16@1- (0.1,0) [-700|700] "deg" ECU

VAL_ 2147483904 GEAR 0 "P" 1 "R" 2 "D";
"""


@pytest.fixture
def run(tmp_path):
    def run(speed="km/h", yaw="deg/s", gear=2, length=8, encoding="cp1252", **settings):
        path = tmp_path / "car.dbc"
        path.write_text(DBC.format(speed=speed, yaw=yaw), encoding)
        arrivals = [a for a in sense(straight_road(1, 0, [])) if a.input != "twist"]
        for ns in (stamp(k / 50) for k in range(50)):
            # One number as a standard and as an extended id: two different messages.
            arrivals.append(at("can", CanFrame(ns, "can", 256, True, struct.pack("<HB5x", 3600, gear)[:length])))
            arrivals.append(at("can", CanFrame(ns, "can", 256, False, struct.pack("<hh4x", 500, 450))))
        defaults = {"can__dbc": str(path), "can__speed": "WHEELS.SPEED", "can__yaw_rate": "CHASSIS.YAW"}
        scenes, health = fuse(arrivals, **defaults | settings)
        return scenes[-1] if scenes else None, health["can"]

    return run


@pytest.mark.parametrize(("unit", "speed"), [("km/h", 10), ("KPH", 10), ("mph", 16.0934), ("m / s", 36)])
def test_speed_is_read_in_the_dbcs_unit(run, unit, speed):
    scene, _ = run(speed=unit)
    assert scene.status == Status.OK
    assert scene.ego.speed == pytest.approx(speed, abs=1e-3)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("unit", ["deg/s", "°/s", "deg/sec", "degrees per second"])
def test_yaw_rate_is_read_in_the_dbcs_unit(run, unit, encoding):
    assert run(yaw=unit, encoding=encoding)[0].ego.yaw_rate == pytest.approx(np.radians(5))


def test_a_setting_can_flip_a_signal_and_name_its_unit(run):
    scene, _ = run(speed="", can__speed="wheels.speed[km/h]", can__yaw_rate="-CHASSIS.YAW")
    assert (scene.ego.speed, scene.ego.yaw_rate) == pytest.approx((10, -np.radians(5)))


@pytest.mark.parametrize(("gear", "reverse", "speed"), [(1, "R", -10), (2, "R", 10), (2, "2", -10)])
def test_the_gear_signs_the_speed(run, gear, reverse, speed):
    assert run(gear=gear, can__gear="WHEELS.GEAR", can__reverse_gear=reverse)[0].ego.speed == pytest.approx(speed)


def test_the_steering_angle_stands_in_for_a_yaw_rate(run):
    scene, _ = run(can__yaw_rate="", can__steering_angle="CHASSIS.STEERING")
    assert scene.ego.yaw_rate == pytest.approx(10 * np.tan(np.radians(3)) / 2.7 / 1.2, rel=1e-3)


def test_no_yaw_rate_at_all_is_degraded(run):
    scene, health = run(can__yaw_rate="")
    assert scene.status == Status.DEGRADED
    assert "can.yaw_rate" in health.problem


def test_a_short_frame_is_read_only_if_it_holds_the_signal(run):
    assert run(length=2)[0].ego.speed == pytest.approx(10)
    scene, health = run(length=1)
    assert scene.status == Status.STALE
    assert health.dropped["short frame"] == 50


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"speed": ""}, r"SPEED\[m/s\]"),
        ({"speed": "rpm"}, "'rpm', which is not a speed"),
        ({"can__speed": "WHEEL.SPEED"}, "did you mean WHEELS"),
        ({"can__speed": "WHEELS.SPED"}, "did you mean SPEED"),
        ({"can__speed": "SPEED"}, "MESSAGE.SIGNAL"),
        ({"can__gear": "WHEELS.GEAR", "can__reverse_gear": "back"}, "P, R, D"),
        ({"can__dbc": __file__}, "cannot be read as a DBC"),
    ],
)
def test_a_wrong_setting_stops_start_up_with_its_cause(run, settings, message):
    with pytest.raises(RoadcastError, match=message):
        run(**settings)


def test_a_real_cars_two_buses_give_the_publishers_speed_and_radar_points(data):
    folder = data / "comma2k19/dbc"
    radar = {"messages": "TRACK_A_*", "x": "LONG_DIST", "y": "-LAT_DIST", "vx": "REL_SPEED", "valid": "VALID"}
    arrivals = list(comma.can_arrivals(data))
    scenes, health = fuse(
        arrivals[: len(arrivals) // 3],
        can__dbc=str(folder / "toyota_2017.dbc"),
        can__speed="SPEED.SPEED",
        can__yaw_rate="KINEMATICS.YAW_RATE",
        ego__speed_scale=0.98,
        can_radar__dbc=str(folder / "toyota_adas.dbc"),
        **{f"can_radar__{name}": value for name, value in radar.items()},
    )
    assert {scene.status for scene in scenes[5:]} == {Status.OK}
    assert health["can_radar"].rate == pytest.approx(20, rel=0.1)
    stamps, speed = comma.series(data, "CAN/speed")
    published = np.interp([scene.stamp for scene in scenes], stamps, speed[:, 0])
    assert np.abs([scene.ego.speed for scene in scenes] - published).mean() < 0.1
    stamps, points = comma.series(data, "CAN/radar")
    points[:, 0] -= 2.7  # the publisher adds this to every range on the bus
    misses = []
    for scene in scenes[25::10]:
        faces = scene.users.position - np.c_[scene.users.size[:, 0] / 2 + 3.6, np.zeros(len(scene.users))]
        misses += list(norm(points[np.abs(stamps - scene.stamp) < 25e6, None, :2] - faces).min(1))
    assert np.median(misses) < 0.3
