from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vehicles.vehicle_scenes import likeliest, predicted, published, speeds

from drive_logs.scripted import LANE_WIDTH, Mover, brakes, changes_lane, crowd, cut_in, on_a_bend, steady, straight_road
from drive_logs.sensors import CLEAN, NOISY, sense
from roadcast_core.combine import constant_velocity
from roadcast_core.geometry import norm, pairs, to_frame
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import NO_MODE, Priority
from roadcast_core.scene import Kind
from roadcast_core.timebase import HISTORY_TIMES, PATH_STEP, PATH_TIMES
from scene_fusion.fusion import track
from trajectory_prediction.predictor import TrajectoryPredictor


def car(x, y, vx, vy=0.0):
    return steady(Kind.CAR, x, y, vx, vy)


def error(drive, scene, trajectories, seconds=3.0):
    """How far the likeliest path of road user 0 ends from the truth."""
    t = drive.time_of(scene.stamp)
    truth = to_frame(drive.position_at(t + seconds)[0], drive.ego_at(t))
    return norm(likeliest(trajectories)[round(seconds / PATH_STEP)] - truth)


@pytest.mark.parametrize("speed", [0.0, 0.4, 3.0, 15.0, 28.0, 42.0])
@pytest.mark.parametrize("y", [0.0, LANE_WIDTH])
def test_a_steady_car_keeps_its_speed(speed, y):
    _, trajectories = predicted(straight_road(3, speed, [car(30, y, speed)]))
    assert np.abs(likeliest(trajectories)[:7] - pairs(30 + speed * PATH_TIMES[:7], y)).max() < 0.5


@pytest.mark.parametrize("speed", [15.0, 33.0])
def test_noise_invents_no_change_of_speed(speed):
    frames = predicted(straight_road(6, speed, [car(30, 0, speed)]), NOISY, last=75)
    ends = np.array([likeliest(trajectories)[6] for _, trajectories in frames])
    assert norm(ends - (30 + 3 * speed, 0)).mean() < 1.5
    assert np.median(norm(np.diff(ends, axis=0))) < 0.5


def test_a_car_keeps_its_place_beside_the_lane_centre():
    _, trajectories = predicted(straight_road(4, 20, [car(30, 0.8, 20)]))
    assert likeliest(trajectories)[:7, 1].min() > 0.5


@pytest.mark.parametrize("side", [1, -1])
def test_a_car_that_has_crossed_the_line_settles_in_our_lane(side):
    _, trajectories = predicted(straight_road(4.9, 20, [changes_lane(25, side * LANE_WIDTH, 20, 0, 2, 5)]))
    assert np.abs(likeliest(trajectories)[5:, 1]).max() < 0.9


def test_a_lane_change_is_foreseen_before_the_line():
    scene, trajectories = predicted(straight_road(4.3, 20, [changes_lane(25, LANE_WIDTH, 20, 0, 2, 5)]))
    assert scene.neighbour_side[0] == 1
    assert trajectories.paths.probabilities[0, trajectories.paths.cut_in_mode[0]] > 0.3


@pytest.mark.parametrize("max_learned", [256, 0])
@pytest.mark.parametrize("speed", [0.0, 25.0])
def test_every_neighbour_has_a_path_into_our_lane(speed, max_learned):
    movers = [
        car(20, LANE_WIDTH, speed),
        car(40, -LANE_WIDTH, speed),
        car(60, 0, speed),
        car(30, 2 * LANE_WIDTH, speed),
    ]
    scene, trajectories = predicted(straight_road(2, speed, movers), max_learned=max_learned)
    paths = trajectories.paths
    assert np.array_equal(paths.cut_in_mode != NO_MODE, scene.neighbour_side != 0)
    rows = np.flatnonzero(scene.neighbour_side)
    assert len(rows) == 2
    assert (np.abs(paths.points[rows, paths.cut_in_mode[rows], -1, 1]) < 1.1).all()
    assert (paths.probabilities[rows, paths.cut_in_mode[rows]] > 0).all()


@pytest.mark.parametrize("lanes", [True, False])
@pytest.mark.parametrize("radius", [300.0, -600.0])
def test_paths_follow_a_bend(radius, lanes):
    drive = on_a_bend(straight_road(9, 20, [car(30, LANE_WIDTH, 20)]), radius)
    scene, trajectories = predicted(drive, replace(CLEAN, lanes=lanes), last=100)[0]
    assert error(drive, scene, trajectories) < 1.5


@pytest.mark.parametrize(
    "mover",
    [
        car(95, LANE_WIDTH, -12),
        car(60, -28, 0, 8),
        car(50, -5.2, 0),
        Mover(Kind.TRUCK, lambda t: pairs(20 + 8 * t, -25 + 5 * t)),
    ],
    ids=["oncoming", "crossing", "parked", "slanting"],
)
def test_vehicles_that_do_not_go_our_way(mover):
    drive = straight_road(6.5, 5, [mover])
    scene, trajectories = predicted(drive, last=80)[0]
    assert error(drive, scene, trajectories) < 1.0


def test_a_reversing_car_goes_on_backwards():
    drive = straight_road(3, 0, [car(30, 0, -1.2)])
    _, trajectories = predicted(replace(drive, heading=np.zeros_like(drive.heading)))
    assert np.diff(likeliest(trajectories)[:, 0]).max() < -0.4


def test_a_braking_car_stops_and_never_reverses():
    _, trajectories = predicted(straight_road(4.5, 8, [brakes(30, 0, 10, 2, 3)]))
    assert speeds(likeliest(trajectories))[3] < 1.5
    assert np.diff(published(trajectories)[..., 0]).min() > -1e-3


def test_a_follower_slows_for_a_standing_car():
    free, blocked = (
        predicted(straight_road(2.5, 12, [car(10, LANE_WIDTH, 12), *ahead]))[1]
        for ahead in ([], [car(75, LANE_WIDTH, 0)])
    )
    assert blocked.paths.points[:, 0, -1, 0].min() < likeliest(free)[-1, 0] - 12


def test_a_route_into_the_egos_plan_is_less_likely():
    drive = straight_road(3, 15, [car(1.3, LANE_WIDTH, 15)])

    def cut_in_probability(sideways):
        def planned(scene):
            return replace(scene, ego=replace(scene.ego, plan=scene.ego.path + (0, sideways), has_plan=True))

        paths = predicted(drive, edit=planned)[1].paths
        return paths.probabilities[0, paths.cut_in_mode[0]]

    assert cut_in_probability(0) < cut_in_probability(-LANE_WIDTH)


def test_the_papers_method_gives_one_path_for_each_route():
    _, trajectories = predicted(straight_road(3, 20, [car(30, 0, 20)]), vehicles__speeds="sampled")
    assert sorted(np.round(published(trajectories)[:, -1, 1] / LANE_WIDTH)) == [-1, 0, 1]
    assert np.allclose(speeds(likeliest(trajectories)), 20, atol=0.1)


def test_priority_and_load_shedding():
    movers = [car(20, LANE_WIDTH, 15), car(45, 2 * LANE_WIDTH, 12), car(-5, 28, -2), steady(Kind.UNKNOWN, 75, 0, 0)]
    setup = replace(CLEAN, view=(-100, 100, 50))
    scene, trajectories = predicted(straight_road(2.5, 15, movers), setup, max_learned=2)
    order = [int(norm(scene.users.position - mover.path(np.array(2.44)) + (36.6, 0)).argmin()) for mover in movers]
    assert trajectories.priority[order].tolist() == [
        Priority.CAUTION,
        Priority.NORMAL,
        Priority.IGNORE,
        Priority.CAUTION,
    ]
    modes = np.count_nonzero(trajectories.paths.probabilities[order], axis=1)
    assert (modes[:2] > 1).all()
    assert np.array_equal(trajectories.paths.points[order[2:]], constant_velocity(scene.users).points[order[2:]])


def test_an_empty_scene():
    _, trajectories = predicted(straight_road(1, 10, []))
    assert len(trajectories.priority) == len(trajectories.paths) == 0


def test_later_input_changes_nothing_and_a_new_epoch_forgets():
    def run(drive):
        predictor = TrajectoryPredictor(Parameters())
        return predictor, [(scene, predictor.step(scene).paths.points) for scene in track(sense(drive))]

    movers = [car(30, 0, 20), brakes(60, 0, 20, 2.0, 4)]
    _, calm = run(straight_road(3, 20, [movers[0], car(60, 0, 20)]))
    predictor, braking = run(straight_road(3, 20, movers))
    assert all(np.allclose(a[1], b[1], atol=1e-3) for a, b in zip(calm[:48], braking[:48], strict=True))
    assert not np.allclose(calm[-1][1], braking[-1][1], atol=0.1)
    afresh = replace(braking[-1][0], epoch=99)
    assert np.array_equal(
        predictor.step(afresh).paths.points, TrajectoryPredictor(Parameters()).step(afresh).paths.points
    )


@pytest.fixture(scope="module")
def stage_and_scene():
    return TrajectoryPredictor(Parameters()), list(track(sense(crowd(8, 0.5))))[-1]


@given(
    states=st.lists(
        st.tuples(*[st.floats(-limit, limit) for limit in (200, 12, 60, 3, np.pi)]), min_size=4, max_size=4
    ),
    curvature=st.sampled_from([0, 0.002, -0.02, 0.2]),
)
def test_any_state_gives_well_formed_drivable_paths(stage_and_scene, states, curvature):
    stage, scene = stage_and_scene
    users, states = scene.users.take(scene.users.is_vehicle), np.array(states, np.float32)
    velocities = np.repeat(states[:, None, 2:4], len(HISTORY_TIMES), 1)
    users = replace(
        users,
        positions=(states[:, None, :2] + velocities * HISTORY_TIMES[:, None]).astype(np.float32),
        velocities=velocities,
        headings=np.repeat(states[:, 4:], len(HISTORY_TIMES), 1),
    )
    scene = replace(scene, users=users, road=replace(scene.road, curvature=curvature))
    paths = stage.step(scene).paths
    assert all(np.isfinite(column).all() for column in paths.columns().values())
    assert np.allclose(paths.probabilities.sum(1), 1, atol=1e-5)
    assert np.allclose(paths.points[:, :, 0], users.position[:, None], atol=1e-3)
    assert (paths.spread[..., :2] > 0).all()
    assert (np.abs(paths.spread[..., 2]) < 1).all()
    assert np.array_equal(paths.cut_in_mode != NO_MODE, scene.neighbour_side != 0)
    for row in range(len(users)):
        own = paths.points[row, np.arange(6) != paths.cut_in_mode[row]]
        assert norm(np.diff(own, 2, axis=1)).max() / PATH_STEP**2 < 10.01


def test_the_likeliest_path_switches_lane_once_in_a_cut_in():
    frames = predicted(cut_in(), NOISY, last=250)
    row = [int(norm(scene.users.position - (22, 2)).argmin()) for scene, _ in frames]
    inside = [
        likeliest(trajectories, r)[-1, 1] < LANE_WIDTH / 2 for r, (_, trajectories) in zip(row, frames, strict=True)
    ]
    assert inside[-1]
    assert np.count_nonzero(np.diff(inside)) == 1
