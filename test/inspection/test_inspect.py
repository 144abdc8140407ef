"""Each mistake is made on purpose in a drive whose right parameters are known."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from drive_analysis.inspection.finding import Verdict
from drive_analysis.inspection.inspection import Inspection
from drive_analysis.inspection.survey import survey, surveyed_topics
from drive_logs.bags.reader import open_bag
from drive_logs.datasets import comma
from drive_logs.scripted import LANE_WIDTH, on_a_bend, steady, straight_road
from drive_logs.sensors import NOISY, sense
from roadcast_cli.main import main
from roadcast_core.geometry import rotate
from roadcast_core.measurements import BASE_LINK, Arrival, CameraInfo, ImageBoxes, Imu, RadarReturns
from roadcast_core.parameters.loading import changed, load_parameters
from roadcast_core.scene import Kind
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import write_arrivals

SPEED, RADIUS = 12.0, 120.0
UNIX = 1_700_000_000 * SECOND


def stamped(arrival, shift):
    found = arrival.measurement
    return replace(found, stamp=found.stamp + shift) if hasattr(found, "stamp") else found


@pytest.fixture(scope="module")
def drive():
    """Past parked cars on a bend, with traffic both ways."""
    parked = [steady(Kind.CAR, x, y, 0) for x in np.arange(10, 150, 13.0) for y in (-7, 9)]
    traffic = [
        steady(Kind.CAR, 30, 0, 12),
        steady(Kind.CAR, 15, -LANE_WIDTH, 9),
        steady(Kind.CAR, 110, LANE_WIDTH, -12),
    ]
    bend = on_a_bend(straight_road(6, SPEED, parked + traffic, rate=10), RADIUS)
    return [Arrival(one.time + UNIX, one.input, stamped(one, UNIX)) for one in sense(bend, replace(NOISY, lanes=False))]


@pytest.fixture
def inspected(tmp_path):
    def run(arrivals, *written_with, settings=()):
        path = write_arrivals(tmp_path / "drive.mcap", arrivals, load_parameters(None, written_with))
        with open_bag(path) as bag:
            found = Inspection(bag, survey(bag, bag.messages(surveyed_topics(bag))), load_parameters(None, settings))
            found.examine()
        (tmp_path / "car.yaml").write_text(found.config(tmp_path))
        assert load_parameters(tmp_path / "car.yaml") == found.parameters
        return found

    return run


def edited(arrivals, name, edit):
    return [replace(one, measurement=edit(one.measurement)) if one.input == name else one for one in arrivals]


def boxes_edited(arrivals, name, edit):
    return edited(arrivals, name, lambda found: replace(found, boxes=replace(found.boxes, **edit(found.boxes))))


def without(arrivals, *names):
    return [one for one in arrivals if one.input not in names]


def said(inspection, verdict):
    return " ".join(finding.text for finding in inspection.findings if finding.verdict is verdict)


def test_right_bag_needs_nothing(drive, inspected):
    found = inspected(drive)
    assert (changed(found.parameters), said(found, Verdict.CHECK)) == ({}, "")
    assert all(part in said(found, Verdict.FOUND) for part in ("The speed agrees", "yaw rate agrees", "radar agree"))
    assert found.survey["/radar/tracks"].rate == pytest.approx(10) and found.survey["/radar/tracks"].frames == ["radar"]


@pytest.mark.parametrize("traffic_speed", [SPEED, SPEED * (1 - 1 / 3.6)])
def test_traffic_is_not_taken_for_standing_objects(traffic_speed, inspected):
    cars = [steady(Kind.CAR, x, y, traffic_speed) for x in (20, 45, 70) for y in (-LANE_WIDTH, LANE_WIDTH)]
    found = inspected(sense(on_a_bend(straight_road(6, SPEED, cars, rate=10), RADIUS), NOISY))
    assert changed(found.parameters) == {} and "Too few standing objects" in said(found, Verdict.CHECK)


@pytest.mark.parametrize(
    ("speed", "yaw_rate"), [(3.6, 1), (1 / 0.44704, 1), (1, -1), (1, 180 / np.pi), (3.6, -180 / np.pi)]
)
@pytest.mark.parametrize("absent", ["radar", "camera"])
def test_units_and_signs_of_ego_motion(speed, yaw_rate, absent, drive, inspected):
    wrong = edited(
        drive, "twist", lambda twist: replace(twist, vx=twist.vx * speed, yaw_rate=twist.yaw_rate * yaw_rate)
    )
    found = inspected(without(wrong, absent))
    ego = found.parameters.ego
    assert (ego.speed_scale * speed, ego.yaw_rate_scale * yaw_rate) == pytest.approx((1, 1), abs=1e-3)
    assert all(name.startswith("ego.") for name in changed(found.parameters)) and "100% OK" in found.trial


def test_radar_speeds_over_ground(drive, inspected):
    def over_ground(boxes):
        x, y, _ = (boxes.position + np.array([3.6, 0, 0])).T
        return {"velocity": boxes.velocity + np.c_[SPEED - SPEED / RADIUS * y, SPEED / RADIUS * x, 0 * x]}

    assert changed(inspected(boxes_edited(drive, "radar", over_ground)).parameters) == {
        "radar.velocities": "over_ground"
    }
    assert changed(inspected(drive, settings=["radar.velocities=over_ground"]).parameters) == {}


def test_doppler_sign_of_a_scan(drive, inspected):
    def as_scan(found):
        position = found.boxes.position
        away = (found.boxes.velocity * position).sum(1) / np.linalg.norm(position, axis=1)
        return RadarReturns(found.stamp, found.frame, position, -away)

    assert changed(inspected(edited(drive, "radar", as_scan)).parameters) == {"radar.doppler_sign": "towards"}


@pytest.mark.parametrize(("yaw", "absent"), [(0.0, "tf_static"), (0.8, "tf_static"), (3.0, "tf_static"), (-0.3, "")])
def test_missing_or_wrong_mounting_gets_its_direction(yaw, absent, drive, inspected):
    def turned(boxes):
        vectors = {"position": boxes.position, "velocity": boxes.velocity}
        return {name: np.c_[rotate(xyz[:, :2], -yaw), xyz[:, 2]] for name, xyz in vectors.items()}

    found = inspected(without(boxes_edited(drive, "radar", turned), absent, "camera"))
    assert list(changed(found.parameters)) == ["radar.mounting"]
    assert found.parameters.radar.mounting[5] == pytest.approx(yaw, abs=0.03)
    assert ("No static transform" if absent else "degrees to what its mounting says") in said(found, Verdict.CHECK)


def test_optical_frame_and_upside_down_imu(drive, inspected):
    optical = boxes_edited(drive, "camera", lambda boxes: {"position": boxes.position[:, [1, 2, 0]] * (-1, -1, 1)})
    optical = edited(optical, "camera", lambda found: replace(found, frame="cam0"))
    turning, gravity = np.array([0, 0, -SPEED / RADIUS]), np.array([0, 0, -9.8])
    imu = [Arrival(one.time, "imu", Imu(one.time, "imu", turning, gravity)) for one in drive if one.input == "twist"]
    found = inspected(edited(optical, "twist", lambda twist: replace(twist, yaw_rate=0.0)) + imu)
    assert found.parameters.camera.mounting[3:] == pytest.approx((-np.pi / 2, 0, -np.pi / 2), abs=0.03)
    assert abs(found.parameters.imu.mounting[3]) == pytest.approx(np.pi, abs=0.01)
    assert "yaw rate agrees" in said(found, Verdict.FOUND)


@pytest.mark.parametrize(
    ("name", "stamp", "settings"),
    [
        ("radar", lambda t: 0, {"radar.time_source": "receive"}),
        ("radar", lambda t: t - UNIX, {"radar.time_source": "receive"}),
        ("radar", lambda t: t - 315_964_782 * SECOND, {"radar.time_offset": 315_964_782}),
        ("camera", lambda t: t + 37 * SECOND, {"camera.time_offset": -37}),
        ("twist", lambda t: t - 3600 * SECOND, {"twist.time_offset": 3600}),
        ("camera", lambda t: t + (t - UNIX) % (100 * SECOND) // 5, {"camera.time_source": "receive"}),
        ("camera", lambda t: t - SECOND // 10, {}),
    ],
    ids=["zero", "uptime", "GPS", "TAI", "time zone", "drift", "plain latency"],
)
def test_clocks_are_brought_together(name, stamp, settings, drive, inspected):
    found = inspected(edited(drive, name, lambda measured: replace(measured, stamp=stamp(measured.stamp))))
    assert changed(found.parameters) == settings and "Dropped" not in said(found, Verdict.CHECK)


def test_sensor_that_pauses_or_stops_is_named(drive, inspected):
    start = drive[0].time
    spans = {"radar": (2, 3), "camera": (4, 9)}
    kept = [
        one
        for one in drive
        if not spans.get(one.input, (9, 9))[0] <= (one.time - start) / SECOND < spans.get(one.input, (9, 9))[1]
    ]
    text = said(inspected(kept), Verdict.CHECK)
    assert "/radar/tracks falls silent for up to 1.1 s" in text and "/camera/detections stops 2.0 s before" in text


def test_several_radars_and_cameras_each_get_an_input(drive, inspected):
    intrinsics = np.array([[700.0, 0, 600], [0, 700, 200], [0, 0, 1]])
    more = []
    for one in (one for one in drive if one.input == "radar"):
        more.append(replace(one, input="extra_radars.a"))
        for name in ("camera_2d", "extra_cameras.b"):
            boxes = ImageBoxes(
                one.time, name, np.array([[600.0, 230]]), np.full((1, 2), 40.0), np.ones(1, int), np.ones(1)
            )
            more += [Arrival(one.time, name, CameraInfo(one.time, name, intrinsics)), Arrival(one.time, name, boxes)]
    names = {
        "radar.topic": "/front/radar",
        "extra_radars.a.topic": "/corner/radar",
        "camera_2d.topic": "/a/boxes",
        "camera_2d.info_topic": "/x/info",
        "extra_cameras.b.topic": "/b/boxes",
        "extra_cameras.b.info_topic": "/a/info",
    }
    found = inspected(drive + more, *(f"{name}={topic}" for name, topic in names.items()))
    assert {name: value for name, value in changed(found.parameters).items() if name.endswith("topic")} == {
        name.replace("s.a.", "s.corner_radar.").replace("s.b.", "s.b_boxes."): topic for name, topic in names.items()
    }
    assert found.parameters.camera_2d.mounting[2] > 1 and "Dropped" not in said(found, Verdict.CHECK)


def test_real_can_buses_need_only_their_dbc_files_and_the_radars_signals(data, inspected):
    radar = {"messages": "TRACK_A_*", "x": "LONG_DIST", "y": "-LAT_DIST", "vx": "REL_SPEED", "valid": "VALID"}
    settings = [f"can.dbc={data}/comma2k19/dbc/toyota_2017.dbc", f"can_radar.dbc={data}/comma2k19/dbc/toyota_adas.dbc"]
    settings += [f"can_radar.{name}={value}" for name, value in radar.items()]
    frames = islice(comma.can_arrivals(data), 8000)
    found = inspected(frames, *settings, "can.topic=/bus1", "can_radar.topic=/bus0", settings=settings)
    can = found.parameters.can
    assert (can.topic, can.speed, can.yaw_rate) == ("/bus1", "SPEED.SPEED", "KINEMATICS.YAW_RATE")
    assert found.parameters.can_radar.topic == "/bus0" and "100% OK" in found.trial


def test_command_writes_a_config_but_never_over_one(drive, tmp_path, capsys):
    bag, config = write_arrivals(tmp_path / "drive.mcap", without(drive, "tf_static")), tmp_path / "car.yaml"
    assert main(["inspect", str(bag), "--output", str(config)]) == 0
    assert "radar_msgs/RadarTracks" in capsys.readouterr().out and load_parameters(config).radar.mounting
    config.write_text("mine")
    assert main(["inspect", str(bag), "--output", str(config)]) == 1 and config.read_text() == "mine"


def test_command_lists_a_bag_without_sensors_and_fails(drive, tmp_path, capsys):
    bag = write_arrivals(tmp_path / "drive.mcap", without(drive, "twist"))
    assert main(["inspect", str(bag), "--output", str(tmp_path / "car.yaml")]) == 1
    printed = capsys.readouterr()
    assert BASE_LINK in printed.out and "has no ego motion" in printed.err and not (tmp_path / "car.yaml").exists()
