from dataclasses import replace

import numpy as np
import pytest
from fusion_support import delayed, edited, errors, fuse, ids, same, seconds, with_boxes
from hypothesis import given, settings
from hypothesis import strategies as st

from drive_logs.scripted import Mover, changes_lane, crowd, cut_in, on_a_bend, steady, straight_road
from drive_logs.sensors import CLEAN, NOISY, SensorSetup, sense
from roadcast_core.geometry import norm, pairs, to_frame, wrap
from roadcast_core.measurements import Boxes
from roadcast_core.scene import Kind, Source, Status
from roadcast_core.timebase import HISTORY_TIMES

RADAR_ONLY, CAMERA_ONLY = SensorSetup(camera=False), SensorSetup(radar=False)


def lead(duration=4, speed=15):
    return straight_road(duration, 15, [steady(Kind.CAR, 30, 0, speed)])


@settings(max_examples=12)
@given(st.floats(0, 30), st.floats(-4, 4), st.floats(-0.005, 0.005), st.sampled_from([10, 25]), st.integers(0, 99))
def test_a_noisy_neighbour_keeps_one_id_and_its_speed_over_ground(speed, closing, curvature, rate, seed):
    drive = straight_road(3, speed, [steady(Kind.CAR, 35, 3.6, speed + closing)], rate)
    drive = on_a_bend(drive, 1 / curvature) if abs(curvature) > 1e-6 else drive
    scenes, _ = fuse(sense(drive, NOISY, np.random.default_rng(seed)))
    assert len(ids(scenes)) == 1
    assert errors(drive, scenes[-1]).max() < 0.7
    assert abs(norm(scenes[-1].users.velocity[0]) - abs(speed + closing) * (1 - 3.6 * curvature)) < 0.8


def test_turning_gives_a_parked_car_no_speed():
    drive = on_a_bend(straight_road(3, 10, [steady(Kind.CAR, 50, 4, 0)]), 100)
    users = fuse(sense(drive, RADAR_ONLY))[0][-1].users
    assert norm(users.velocity).max() < 0.1
    assert users.top_speed.max() < 0.1


def test_the_history_is_fixed_to_the_ground_in_the_present_frame():
    drive = on_a_bend(straight_road(4, 15, [changes_lane(25, 3.6, 14, 0, 1, 4)]), 150)
    scene = fuse(sense(drive))[0][-1]
    t = drive.time_of(scene.stamp)
    assert scene.users.samples[0] == 48
    assert np.allclose(
        scene.users.positions[0], to_frame(drive.position_at(t + HISTORY_TIMES)[:, 0], drive.ego[-1]), atol=0.05
    )
    assert np.allclose(
        scene.ego.poses[:, :2], to_frame(drive.ego_at(t + HISTORY_TIMES)[:, :2], drive.ego[-1]), atol=0.05
    )


def test_a_clean_sensor_is_followed_with_less_lag_than_a_noisy_one_would_be():
    drive = straight_road(5, 15, [changes_lane(70, 3.6, 15, 0, 3, 2)])
    lag = max(errors(drive, scene)[0] for scene in fuse(sense(drive, RADAR_ONLY))[0][50:])
    assert lag < 0.1  # the default noise at this range is 0.6 m


def test_later_input_changes_nothing_earlier():
    arrivals = list(sense(cut_in().resampled(10), NOISY))
    whole, _ = fuse(arrivals)
    part, _ = fuse(a for a in arrivals if seconds(a.time) <= 5)
    assert same(part, whole[: len(part)])


def test_a_track_coasts_through_misses_is_hidden_later_and_returns_with_its_id():
    arrivals = with_boxes(
        sense(lead(5), CAMERA_ONLY), "camera", lambda boxes, t: boxes.take(slice(0, int(not 2 < t < 3)))
    )
    scenes, _ = fuse(arrivals)
    assert scenes[60].users.time_since_measured[0] == pytest.approx(0.4)
    assert scenes[60].users.position[0, 0] == pytest.approx(30, abs=0.1)
    assert len(scenes[70].users) == 0
    assert len(scenes[-1].users) == len(ids(scenes)) == 1


@pytest.mark.parametrize("delay", [0.08, 0.28])
def test_a_late_measurement_counts_at_its_own_stamp(delay):
    drive = lead(speed=25)
    scenes, health = fuse(delayed(sense(drive, CAMERA_ONLY), "camera", delay))
    assert errors(drive, scenes[-10]).max() < 0.05
    assert scenes[-10].status == Status.OK
    assert health["camera"].dropped == {}


def test_measurements_out_of_order_are_used():
    drive = lead(speed=25)
    swapped = [
        replace(a, time=a.time + 90_000_000) if a.input == "camera" and k % 2 else a
        for k, a in enumerate(sense(drive, CAMERA_ONLY))
    ]
    scenes, _ = fuse(swapped)
    assert len(ids(scenes)) == 1
    assert errors(drive, scenes[-5]).max() < 0.05


@pytest.mark.parametrize("name", ["radar", "camera"])
def test_one_object_reported_twice_is_one_track(name):
    def twice(boxes, _):
        return Boxes.stacked([boxes, replace(boxes, position=boxes.position + (0.4, 0.2, 0), uuid=boxes.uuid * 7)])

    scenes, _ = fuse(with_boxes(sense(lead()), name, twice))
    assert len(ids(scenes)) == 1


def test_a_recycled_radar_id_starts_a_new_track():
    jumps = Mover(Kind.CAR, lambda t: pairs(15 * t + np.where(t < 2, 30, 60), 0.0))
    arrivals = sense(straight_road(4, 15, [jumps]), RADAR_ONLY)
    scenes, _ = fuse(with_boxes(arrivals, "radar", lambda boxes, _: replace(boxes, velocity=boxes.velocity * 0)))
    assert len(ids(scenes)) == 2
    assert max(np.abs(scene.users.velocity[:, 0] - 15).max(initial=0) for scene in scenes) < 0.5


@pytest.mark.parametrize("sized", [True, False])
@pytest.mark.parametrize("first", ["radar", "camera"])
def test_a_near_face_and_a_centre_are_one_steady_vehicle(first, sized):
    drive = straight_road(5, 15, [steady(Kind.TRUCK, 30, 0, 15)])
    arrivals = with_boxes(
        sense(drive), "radar", lambda b, _: replace(b, position=b.position - (5, 0, 0), size=b.size * sized)
    )
    late = "camera" if first == "radar" else "radar"
    scenes, _ = fuse(edited(arrivals, late, lambda found: found if seconds(found.stamp) > 1 else None))
    assert len(ids(scenes)) == 1
    assert errors(drive, scenes[-1]).max() < 0.2
    assert max(abs(scene.users.velocity[0, 0] - 15) for scene in scenes[10:]) < 0.3
    assert scenes[-1].users.sources[0] == Source.RADAR | Source.CAMERA


def test_a_radar_point_without_a_size_is_the_near_face():
    users = fuse(with_boxes(sense(lead(), RADAR_ONLY), "radar", lambda b, _: replace(b, size=b.size * 0)))[0][-1].users
    assert users.is_vehicle.all()
    assert users.position[0, 0] - users.size[0, 0] / 2 == pytest.approx(30, abs=0.05)


@pytest.mark.parametrize("speed", [0, 15])
def test_a_heading_that_flips_does_not_turn_the_track(speed):
    drive = straight_road(4, speed, [steady(Kind.CAR, 30, 3.6, speed)])
    flip = with_boxes(
        sense(drive), "camera", lambda b, t: replace(b, forward=b.forward * (-1 if round(t * 25) % 4 == 3 else 1))
    )
    assert max(np.abs(wrap(scene.users.heading)).max() for scene in fuse(flip)[0][5:]) < 0.05


def test_a_ghost_of_one_sweep_is_never_published():
    def haunted(boxes, t):
        ghost = replace(boxes, position=boxes.position - (20, 0, 0), uuid=boxes.uuid * 9)
        return Boxes.stacked([boxes, ghost]) if round(t * 25) % 20 == 10 else boxes

    assert len(ids(fuse(with_boxes(sense(lead()), "radar", haunted))[0])) == 1


def test_guard_rail_posts_do_not_take_a_passing_car():
    posts = [steady(Kind.UNKNOWN, x, 5.2, 0) for x in range(20, 120, 4)]
    drive = straight_road(4, 20, [steady(Kind.CAR, 25, 3.6, 20), *posts])
    scenes, _ = fuse(sense(drive, replace(NOISY, camera=False)))
    moving = [scene.users.take(scene.users.is_vehicle) for scene in scenes[5:]]
    assert {len(users) for users in moving} == {1}
    assert len({int(users.id[0]) for users in moving}) == 1


def test_a_person_is_published_in_the_frame_that_first_sees_them():
    appears = Mover(Kind.PEDESTRIAN, lambda t: pairs(np.where(t < 0.99, np.nan, 30.0), 3 - t))
    scenes, _ = fuse(sense(straight_road(2, 10, [appears])))
    assert [len(scene.users) for scene in scenes[24:26]] == [0, 1]


def test_a_noisy_crowd_has_one_track_each():
    drive = crowd(64, 4)
    scenes, _ = fuse(sense(drive, NOISY))
    assert len(ids(scenes)) == 64
    assert errors(drive, scenes[-1]).max() < 1.5


def test_past_max_objects_the_nearest_are_published_as_degraded():
    drive = crowd(40, 1)
    scenes, health = fuse(sense(drive, CLEAN), max_objects=10)
    assert scenes[-1].status == Status.DEGRADED
    assert np.allclose(np.sort(norm(scenes[-1].users.position)), np.sort(norm(drive.relative[-1]))[:10], atol=0.1)
    assert "max_objects" in health["camera"].problem


@pytest.mark.parametrize("field", ["position", "size", "velocity", "score", "position_covariance", "forward"])
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e12, -1e300])
@pytest.mark.filterwarnings("error")
def test_absurd_numbers_never_poison_a_track(field, value):
    def spoiled(boxes, t):
        return (
            replace(boxes, **{field: np.full_like(getattr(boxes, field), value)}) if round(t * 25) % 5 == 4 else boxes
        )

    drive = lead(1.5)
    scenes, health = fuse(with_boxes(with_boxes(sense(drive), "radar", spoiled), "camera", spoiled))
    assert all(np.isfinite(column).all() for scene in scenes for column in scene.users.columns().values())
    assert errors(drive, scenes[-1]).max() < 0.1
    if field in ("position", "size"):
        assert health["radar"].dropped == {"not finite or absurd": 7}
