from dataclasses import replace

import numpy as np
import pytest
from fusion_support import at, edited, fuse, seconds, stamp

from drive_logs.scripted import brakes, changes_lane, on_a_bend, steady, straight_road
from drive_logs.sensors import CLEAN, SensorSetup, sense
from roadcast_core.geometry import pairs
from roadcast_core.measurements import BASE_LINK, MAP, Imu, Plan
from roadcast_core.scene import Kind
from roadcast_core.timebase import PATH_TIMES, SECOND

NEIGHBOURS = [steady(Kind.CAR, 50, 3.6, 20), steady(Kind.CAR, 35, -3.6, 20), steady(Kind.CAR, 70, 0, 20)]
BEND = on_a_bend(straight_road(3, 20, NEIGHBOURS), 250)


def imu(drive, yaw_rate=0.0, ax=lambda t: 0.0, frame=BASE_LINK):
    return [
        at("imu", Imu(ns, frame, np.array([0, 0, yaw_rate]), np.array([ax(seconds(ns)), 0, 9.81])))
        for ns in drive.stamps.tolist()
    ]


def offsets(scene):
    return np.sort(scene.lane_position[1])


@pytest.mark.parametrize("lanes", [True, False])
def test_lanes_follow_a_bend_with_lines_or_by_the_egos_own_curvature(lanes):
    scene = fuse(sense(BEND, SensorSetup(lanes=lanes)))[0][-1]
    assert np.allclose(offsets(scene), (-3.6, 0, 3.6), atol=0.1)
    assert sorted(scene.neighbour_side) == [-1, 0, 1]
    assert scene.road.measured.all() == lanes
    assert np.allclose(scene.road.to_lane(scene.ego.path[:8])[1], 0, atol=0.1)


def test_the_road_stays_put_while_the_ego_changes_lane():
    drive = straight_road(6, changes_lane(0, 0, 20, 3.6, 0.5, 5), NEIGHBOURS)
    for scene in fuse(sense(drive))[0][5:]:
        assert np.allclose(np.abs(offsets(scene) / 3.6 - np.round(offsets(scene) / 3.6)), 0, atol=0.02)
    assert np.allclose(offsets(scene), (-7.2, -3.6, 0), atol=0.05)


@pytest.mark.parametrize("kept", [[1], [-1], [2], [1, -2]])
def test_any_one_line_places_the_lane(kept):
    def only(lines):
        rows = np.isin(lines.index, kept) | (seconds(lines.stamp) < 0.5)
        return replace(lines, confidence=lines.confidence * rows)

    scene = fuse(edited(sense(BEND), "lanes", only))[0][-1]
    assert np.allclose(offsets(scene), (-3.6, 0, 3.6), atol=0.15)
    assert scene.road.measured.sum() == len(kept)


def test_lines_are_carried_through_a_short_loss_and_then_given_up():
    scenes, _ = fuse(edited(sense(BEND), "lanes", lambda lines: lines if seconds(lines.stamp) < 1 else None))
    assert scenes[45].road.measured.all()
    assert np.allclose(offsets(scenes[45]), (-3.6, 0, 3.6), atol=0.2)
    assert not scenes[-1].road.measured.any()


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("power", range(4))
@pytest.mark.filterwarnings("error")
def test_absurd_lane_lines_are_dropped(power, value):
    def spoiled(lines):
        return replace(lines, coefficients=np.where(np.arange(4) == power, value, lines.coefficients))

    scenes, health = fuse(edited(sense(BEND.resampled(5)), "lanes", spoiled))
    assert not scenes[-1].road.measured.any()
    assert health["lanes"].dropped["not finite or absurd"] > 0


def test_an_upside_down_imu_gives_the_yaw_rate_that_the_twist_lacks():
    arrivals = edited(sense(BEND, SensorSetup(lanes=False)), "twist", lambda twist: replace(twist, yaw_rate=0.0))
    scene = fuse([*arrivals, *imu(BEND, -0.08, frame="imu")], imu__mounting=(1, 0, 0.5, np.pi, 0, 0))[0][-1]
    assert scene.ego.yaw_rate == pytest.approx(0.08)
    assert np.allclose(offsets(scene), (-3.6, 0, 3.6), atol=0.1)


def test_odometry_takes_over_when_the_twist_stops():
    arrivals = edited(sense(BEND, SensorSetup(localised=True)), "twist", lambda m: m if seconds(m.stamp) < 1 else None)
    scene = fuse(arrivals)[0][-1]
    assert scene.status.name == "DEGRADED"
    assert scene.ego.speed == pytest.approx(20, abs=0.01)


def test_gyro_bias_is_learned_at_a_standstill():
    drive = straight_road(8, 0, NEIGHBOURS[:1], 10)
    arrivals = edited(sense(drive), "twist", lambda m: replace(m, vx=5.0 * (seconds(m.stamp) > 6), yaw_rate=-0.0077))
    assert abs(fuse(arrivals)[0][-1].ego.yaw_rate) < 0.0002


def test_scales_correct_speed_and_a_flipped_yaw_rate():
    arrivals = edited(sense(BEND), "twist", lambda m: replace(m, vx=m.vx * 7.2, yaw_rate=-m.yaw_rate))
    ego = fuse(arrivals, ego__speed_scale=1 / 7.2, ego__yaw_rate_scale=-1)[0][-1].ego
    assert (ego.speed, ego.yaw_rate) == pytest.approx((20, 0.08), abs=0.001)


def test_the_imu_fills_in_a_speed_that_updates_once_a_second():
    drive = straight_road(5, brakes(0, 0, 20, 3, 5), NEIGHBOURS[:1])
    stepped = edited(sense(drive), "twist", lambda m: replace(m, vx=20 - 5.0 * max(int(seconds(m.stamp)) - 3, 0)))
    scene = fuse([*stepped, *imu(drive, ax=lambda t: -5.0 * (t > 3))])[0][90]
    assert scene.ego.speed == pytest.approx(17, abs=1)  # the signal still says 20


def plan(t=1.0, frame=BASE_LINK, step=0.25, origin=0.0):
    ahead = np.arange(13) * 0.25
    stamps = stamp(t) + (np.arange(13) * step * SECOND).astype(np.int64)
    return at("plan", Plan(stamp(t), frame, stamps, pairs(origin + 20 * ahead - 2 * ahead**2, 0.0)))


@pytest.mark.parametrize("message", [plan(), plan(frame=MAP, origin=20)])
def test_a_plan_is_resampled_into_the_present_frame_and_leaves_the_path_alone(message):
    ego = fuse([*sense(straight_road(1.53, 20, []), SensorSetup(localised=True)), message])[0][-1].ego
    t = PATH_TIMES[:5]
    assert ego.has_plan
    assert np.allclose(ego.plan[:5, 0], 20 * t - 2 * (t + 0.48) ** 2, atol=0.1)
    assert np.allclose(ego.path[:, 0], 20 * PATH_TIMES)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (plan(0.2), "old"),
        (plan(step=0), "rising stamps"),
        (plan(frame="odom"), "'odom'"),
        (plan(frame=MAP), "no localisation"),
        (plan(origin=40), "from the vehicle"),
    ],
)
def test_an_unusable_plan_is_ignored_with_its_cause(message, cause):
    scenes, health = fuse([*sense(straight_road(1.5, 20, []), CLEAN), message])
    assert not scenes[-1].ego.has_plan
    assert cause in health["plan"].problem
