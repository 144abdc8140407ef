"""The shipped model, through the real tracker, on scenes whose right answer is plain."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drive_logs.scripted import Mover, crowd, steady, straight_road
from drive_logs.sensors import CLEAN, NOISY, sense
from roadcast_core.combine import constant_velocity
from roadcast_core.geometry import norm, pairs, rotate
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind
from roadcast_core.timebase import PATH_STEP
from scene_fusion.fusion import track
from trajectory_prediction.pedestrians.features import NOBODY, PERSON, VEHICLE, nearest, scene_inputs
from trajectory_prediction.pedestrians.plausibility import TOP_SPEED_ON_FOOT, made_plausible
from trajectory_prediction.pedestrians.predictor import PedestrianPredictor

AT_3_S = 6


@pytest.fixture(scope="module")
def predict():
    predictor = PedestrianPredictor(Parameters())
    return lambda scene: predictor.predict(scene, np.flatnonzero(scene.users.is_vulnerable))


def scenes(movers, ego=0.0, duration=2.5, setup=CLEAN, seed=0):
    drive = straight_road(duration, ego, movers)
    return list(track(sense(drive, replace(setup, lanes=False), np.random.default_rng(seed))))


def travel(paths):
    return paths.points[0, :, AT_3_S] - paths.points[0, :, 0]


@pytest.fixture(scope="module")
def group():
    movers = [steady(Kind.PEDESTRIAN, 40 + 1.3 * k, 20 + k % 3, 1.3 - 0.7 * k, 0.4) for k in range(4)]
    return scenes([*movers, steady(Kind.CAR, 30, 16, 3)])[-1]


@pytest.mark.parametrize("ego", [0.0, 10.0])
@pytest.mark.parametrize(
    ("kind", "speed"), [*((Kind.PEDESTRIAN, v) for v in (0, 1.0, 1.4, 2.2, 3, 4)), (Kind.BICYCLE, 4), (Kind.BICYCLE, 9)]
)
def test_steady_motion_carries_on(predict, kind, speed, ego):
    paths = predict(scenes([steady(kind, 30, 4, speed)], ego)[-1])
    assert paths.probabilities[0].argmax() == 0
    assert norm(travel(paths)[0] - (3 * speed, 0)) < 0.2 + 0.2 * speed
    assert norm(paths.points[0, 0, -1] - paths.points[0, 0, 0] - (5 * speed, 0)) < 0.5 + 0.4 * speed


@pytest.mark.parametrize("speed", [0, 1.4, 3])
def test_a_noisy_camera_at_60_m_gives_no_worse_a_path_than_the_trackers_velocity(predict, speed):
    ours, straight = [], []
    walker = steady(Kind.PEDESTRIAN, 60, -4 * speed, 0, speed)
    for seed in range(5):  # the error varies twofold between draws of the noise
        for scene in scenes([walker], duration=8, setup=NOISY, seed=seed)[50::5]:
            ours.append(norm(travel(predict(scene))[0] - (0, 3 * speed)))
            straight.append(norm(3 * scene.users.velocity[0] - (0, 3 * speed)))
    assert np.mean(ours) < min(np.mean(straight), 0.5 + 0.25 * speed)


@pytest.mark.parametrize("ego", [2.0, 5.6, 16.7])
@pytest.mark.parametrize("speed", [1.4, -2.2])
def test_nobody_is_expected_to_give_way_to_the_ego(predict, ego, speed):
    crossing = steady(Kind.PEDESTRIAN, 3.6 + 4 * ego, -4 * speed, 0, speed)
    for scene in scenes([crossing], ego, duration=3.8)[25::10]:
        assert (scene_inputs(scene, np.array([0])).neighbour_kinds == NOBODY).all()
        paths = predict(scene)
        goes_on = travel(paths)[:, 1] / (3 * speed) > 0.75
        assert goes_on[0]
        assert paths.probabilities[0, goes_on].sum() > 0.75


def test_the_ego_is_a_neighbour_of_those_clear_of_its_way():
    inputs = scene_inputs(scenes([steady(Kind.PEDESTRIAN, 20, 9, 1)], ego=5)[-1], np.array([0]))
    [ego] = inputs.neighbour_tracks[inputs.neighbour_kinds == VEHICLE]
    assert (ego[-1] - ego[0]) / 1.8 == pytest.approx((5, 0), abs=0.05)
    assert ego[-1, 1] == pytest.approx(-9, abs=0.05)


def test_someone_who_stands_may_start(predict):
    paths = predict(scenes([steady(Kind.PEDESTRIAN, 30, 4, 0)])[-1])
    assert 0.01 < paths.probabilities[0, norm(travel(paths)) > 0.7].sum() < 0.5


def test_someone_who_slows_down_is_expected_to_stop(predict):
    slowing = Mover(Kind.PEDESTRIAN, lambda t: pairs(30 + 1.4 * t - 0.3 * np.maximum(t - 1, 0) ** 2, 8.0))
    scene = scenes([slowing])[-1]
    assert norm(travel(predict(scene))[0]) < 0.7 * 3 * norm(scene.users.velocity[0])


def test_every_frame_is_well_formed_from_the_first(predict):
    for scene in list(track(sense(crowd(16, 1.0), NOISY)))[::3]:
        paths = predict(scene)
        assert len(paths) > 0
        assert paths.probabilities.sum(1) == pytest.approx(1, abs=1e-5)
        assert (paths.points[:, :, 0] == scene.users.position[scene.users.is_vulnerable, None]).all()
        assert (paths.spread[..., :2] > 0).all()
        assert (abs(paths.spread[..., 2]) < 1).all()
        assert (norm(paths.spread[:, :, -1, :2]) > norm(paths.spread[:, :, 1, :2])).all()


def test_an_empty_scene(predict):
    assert predict(scenes([], duration=0.2)[-1]).points.shape == (0, 6, 11, 2)


def test_later_input_changes_nothing(predict):
    turning = Mover(Kind.PEDESTRIAN, lambda t: pairs(20 + t, 8 + 2 * np.maximum(t - 1.6, 0)))
    same, other = (scenes([mover])[39] for mover in (steady(Kind.PEDESTRIAN, 20, 8, 1), turning))
    assert (predict(same).points == predict(other).points).all()


@given(angle=st.floats(-3.2, 3.2), x=st.floats(100, 200), y=st.floats(-100, 100))
def test_turning_and_moving_the_scene_turns_and_moves_the_paths(predict, group, angle, x, y):
    def covariances(paths, turn):
        sigma_x, sigma_y, rho = np.moveaxis(paths.spread[:, :, 1:], -1, 0)
        columns = rotate(pairs(sigma_x, rho * sigma_y), turn), rotate(pairs(0.0, np.sqrt(1 - rho**2) * sigma_y), turn)
        return sum(column[..., None] * column[..., None, :] for column in columns)

    users = group.users
    moved = replace(
        users, positions=rotate(users.positions, angle) + (x, y), velocities=rotate(users.velocities, angle)
    )
    before, after = predict(group), predict(replace(group, users=moved))
    assert abs(after.points - rotate(before.points, angle) - (x, y)).max() < 5e-3
    assert abs(after.probabilities - before.probabilities).max() < 1e-3
    assert abs(covariances(after, 0.0) - covariances(before, angle)).max() < 5e-3


def test_neighbours_change_the_paths(predict, group):
    alone = replace(group, users=group.users.take(np.flatnonzero(group.users.is_vulnerable)[:1]))
    assert abs(predict(group).points[0] - predict(alone).points[0]).max() > 0.1


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), st.sampled_from([NOBODY, PERSON])), max_size=30))
def test_neighbours_are_the_nearest_others_in_range(others):
    table = np.array([(0, 0, PERSON), *others])
    distance = norm(table[:, :2].astype(float))
    [found] = nearest(table[:, :2], table[:, 2], np.array([0]))
    assert 0 not in found
    assert list(distance[found[found >= 0]]) == sorted(distance[(table[:, 2] == PERSON) & (distance < 10)])[1:9]


@pytest.mark.parametrize("fault", [np.nan, np.inf, 3.0])
def test_an_impossible_mode_becomes_constant_velocity(predict, group, fault):
    paths, users = predict(group), group.users.take(group.users.is_vulnerable)
    broken = replace(paths, points=paths.points.copy())
    broken.points[1, 2, 5] += fault
    paths.points[1, 2] = constant_velocity(users).points[1, 0]
    assert np.allclose(made_plausible(broken, users).points, paths.points)


def test_a_misclassified_car_gets_a_path_that_a_person_could_take(predict, group):
    velocities = np.broadcast_to(np.float32([30, 0]), group.users.velocities.shape)
    positions = group.users.position[:, None] + velocities * np.arange(-47, 1)[:, None] * 0.04
    paths = predict(replace(group, users=replace(group.users, positions=positions, velocities=velocities)))
    assert norm(np.diff(paths.points, axis=2)).max() <= TOP_SPEED_ON_FOOT * PATH_STEP + 1e-3
