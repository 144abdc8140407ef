from dataclasses import replace

import numpy as np
import pytest
from vehicles.vehicle_scenes import (
    LOCALISED,
    RADIUS,
    SIGNAL,
    STOP_LINE,
    junction_osm,
    likeliest,
    predicted,
    published,
    speeds,
)

from drive_logs.scripted import Mover, steady, straight_road
from roadcast_core.geometry import from_frame, norm, pairs
from roadcast_core.scene import Kind
from roadcast_core.timebase import PATH_STEP

FRONT = 2.25  # m from a car's centre


@pytest.fixture
def on_map(tmp_path):
    """Predicts 3 s of the given traffic, seen from an ego that stands at the map's origin."""

    def run(movers, red=(), setup=LOCALISED, **features):
        (tmp_path / "map.osm").write_text(junction_osm(**features))
        drive = straight_road(3, 0, movers)
        scene, trajectories = predicted(
            drive,
            setup,
            lambda scene: replace(scene, stop_signals=np.array(red, int)),
            map__path=str(tmp_path / "map.osm"),
        )
        return replace(trajectories, paths=trajectories.paths.take(scene.users.is_vehicle))

    return run


def arriving(speed, short_by):
    return steady(Kind.CAR, STOP_LINE - short_by - 3 * speed, 0, speed)


def test_both_ways_through_the_junction_are_offered(on_map):
    ends = published(on_map([arriving(7, 5)]))[:, -1]
    assert (np.abs(ends[:, 1]) < 1).any()
    assert ((np.abs(ends[:, 0] - STOP_LINE - RADIUS) < 2) & (ends[:, 1] < -8)).any()


def test_a_car_that_has_begun_the_turn_finishes_it(on_map):
    def turning(t):
        along = 5 * t - 9
        angle = np.maximum(along, 0) / RADIUS
        return pairs(STOP_LINE + np.minimum(along, 0) + RADIUS * np.sin(angle), RADIUS * (np.cos(angle) - 1))

    x, y = likeliest(on_map([Mover(Kind.CAR, turning)]))[-1]
    assert abs(x - STOP_LINE - RADIUS) < 1.2
    assert y < -15


def test_nobody_takes_the_turn_at_speed(on_map):
    trajectories = on_map([arriving(25, 8)])
    assert abs(likeliest(trajectories)[-1, 1]) < 1
    assert norm(np.diff(published(trajectories), 2, axis=1)).max() / PATH_STEP**2 < 10


@pytest.mark.parametrize(
    ("features", "others"),
    [
        ({"rule": "traffic_light", "red": [SIGNAL]}, []),
        ({"rule": "traffic_sign"}, []),
        ({"rule": "all_way_stop"}, []),
        ({"crosswalk": True}, [steady(Kind.PEDESTRIAN, STOP_LINE + 1.5, -5, 0, 1)]),
    ],
    ids=["red light", "stop sign", "all-way stop", "crosswalk"],
)
def test_the_likeliest_path_stops_and_another_runs_the_line(on_map, features, others):
    trajectories = on_map([arriving(10, 24), *others], **features)
    assert STOP_LINE - 12 < likeliest(trajectories)[-1, 0] + FRONT < STOP_LINE + 0.6
    assert speeds(likeliest(trajectories))[-1] < 2
    assert published(trajectories)[:, -1, 0].max() > STOP_LINE + 20


@pytest.mark.parametrize(
    "features", [{"rule": "traffic_light", "red": [1]}, {"crosswalk": True}], ids=["green", "empty"]
)
def test_no_stop_without_a_reason(on_map, features):
    assert np.array_equal(likeliest(on_map([arriving(10, 24)], **features)), likeliest(on_map([arriving(10, 24)])))


def test_a_car_too_fast_to_stop_runs_the_red_light(on_map):
    assert likeliest(on_map([arriving(17, 10)], [SIGNAL], rule="traffic_light"))[-1, 0] > STOP_LINE + 40


def test_a_car_waiting_at_red_may_still_pull_away(on_map):
    trajectories = on_map([arriving(0, 3)], [SIGNAL], rule="traffic_light")
    assert speeds(likeliest(trajectories)).max() < 0.3
    assert published(trajectories)[:, -1, 0].max() > STOP_LINE + 3


def test_a_neighbour_on_the_map_has_a_path_into_our_lane(on_map):
    paths = on_map([steady(Kind.CAR, 5, 3.6, 8)]).paths
    assert abs(paths.points[0, paths.cut_in_mode[0], -1, 1]) < 1.1


def test_off_the_map_or_unlocalised_the_map_is_not_used(on_map):
    stray = steady(Kind.CAR, 20, -30, 6, -2)
    mixed = on_map([stray, arriving(7, 5)])
    row = int(mixed.paths.points[:, 0, 0, 1].argmin())
    assert np.allclose(
        published(mixed, row), published(predicted(straight_road(3, 0, [stray]), LOCALISED)[1]), atol=0.01
    )
    lost = replace(LOCALISED, localised=False)
    without = predicted(straight_road(3, 0, [arriving(7, 5)]), lost)[1]
    assert np.array_equal(on_map([arriving(7, 5)], setup=lost).paths.points, without.paths.points)


def test_a_turned_map_far_from_its_origin_gives_the_same_paths(on_map, tmp_path):
    pose = np.array([81_234.5, 49_876.5, 2.2])

    def node(x, y):
        x, y = from_frame(np.array([x, y]), pose)
        return f'><tag k="local_x" v="{x}"/><tag k="local_y" v="{y}"/>'

    (tmp_path / "far.osm").write_text(junction_osm(node=node))
    drive = straight_road(3, 0, [arriving(7, 5)])
    _, far = predicted(
        drive, LOCALISED, lambda scene: replace(scene, map_pose=np.append(pose, 0)), map__path=str(tmp_path / "far.osm")
    )
    assert np.allclose(likeliest(far), likeliest(on_map([arriving(7, 5)])), atol=0.1)
