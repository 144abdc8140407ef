from dataclasses import replace

import numpy as np
import pytest
from risk.risk_drives import CAMERA_ONLY, NOSE, assessed, learned_paths, with_users

from drive_logs.scripted import Mover, on_a_bend, steady, straight_road
from roadcast_core.predictions import Level
from roadcast_core.scene import Kind
from roadcast_core.timebase import NO_TIME

IMPACT = 4.0  # s


def rated(drive, setup=CAMERA_ONLY, **options):
    return assessed(drive, setup, paths=learned_paths(), **options)


def meeting(speed, vx, vy, y=0.0, kind=Kind.PEDESTRIAN):
    return steady(kind, NOSE + (speed - vx) * IMPACT, y - vy * IMPACT, vx, vy)


@pytest.mark.parametrize(
    ("speed", "vx", "vy", "radius"),
    [(6, 0, 1.4, 0), (16, 0, -2.2, 0), (11, 1.4, 0, 0), (8, 0, 0, 0), (8, 0, 1.4, 40), (8, 0, 0, -40)],
)
def test_a_collision_course_is_high_for_the_last_two_seconds(speed, vx, vy, radius):
    drive = straight_road(IMPACT - 0.2, speed, [meeting(speed, vx, vy)])
    run = rated(on_a_bend(drive, radius) if radius else drive)
    assert (run.person_levels[run.t >= IMPACT - 2] == Level.HIGH).all()
    assert run.levels[-1] == Level.HIGH
    frame = np.searchsorted(run.t, IMPACT - 1.5)
    assert run.risks[frame].pedestrians.time_to_collision[0] == pytest.approx(1.5, abs=0.35)


def test_a_crossing_cyclist_is_rated_too():
    run = rated(straight_road(IMPACT - 1.5, 8, [meeting(8, 0, 4, kind=Kind.BICYCLE)]))
    assert run.person_levels[-1] == Level.HIGH


@pytest.mark.parametrize("radius", [0, 80])
@pytest.mark.parametrize("vx", [0, 1.4, -1.4])
def test_people_on_the_pavement_are_low(vx, radius):
    drive = straight_road(IMPACT + 0.5, 11, [meeting(11, vx, 0, y) for y in (-3.0, 3.2, 6.5)])
    run = rated(on_a_bend(drive, radius) if radius else drive)
    assert run.person_levels.max() < Level.HIGH
    # On a bend, a camera's error in range lies across the road.
    assert (run.person_levels == Level.LOW).mean() > (0.6 if radius else 0.95)
    assert (run.risks[-1].pedestrians.time_to_collision == NO_TIME).all()


def test_someone_who_is_across_well_before_us_is_never_high():
    assert rated(straight_road(5, 11, [steady(Kind.PEDESTRIAN, 60, -1.5, 0, 1.4)])).person_levels.max() < Level.HIGH


def test_someone_who_steps_out_from_behind_a_parked_car_is_rated_within_three_frames():
    seen = 1.0
    walk = steady(Kind.PEDESTRIAN, 28, -1.7 - 1.4 * seen, 0, 1.4)
    hidden = Mover(Kind.PEDESTRIAN, lambda t: np.where(t[:, None] < seen, np.nan, walk.path(t)))
    run = rated(straight_road(1.6, 10, [steady(Kind.CAR, 24.5, -2.7, 0), hidden]))
    third = np.searchsorted(run.t, seen + 0.07)
    assert run.risks[third].pedestrians.valid.sum() == 1
    assert run.person_levels[third] >= Level.MEDIUM
    assert run.person_levels[third + 7] == Level.HIGH


@pytest.mark.parametrize(("x", "y", "level"), [(4.4, 0, Level.MEDIUM), (1, 1.6, Level.MEDIUM), (9, 0, Level.LOW)])
def test_a_standing_ego_endangers_nobody_but_notes_who_is_close(x, y, level):
    run = rated(straight_road(1, 0, [steady(Kind.PEDESTRIAN, x, y, 0)]))
    assert run.person_levels.max() == level


@pytest.mark.parametrize(("x", "level"), [(-5.5, Level.HIGH), (6.5, Level.LOW)])
def test_a_reversing_ego_looks_behind(x, level):
    run = rated(straight_road(1.5, -1.5, [steady(Kind.PEDESTRIAN, x, 0, 0)]), replace(CAMERA_ONLY, lanes=False))
    assert run.person_levels.max() == level


def test_a_doubtful_detection_raises_nothing():
    run = rated(straight_road(3, 8, [meeting(8, 0, 0)]), change=lambda scene: with_users(scene, existence=0.4))
    assert run.risks[-1].pedestrians.valid.all()
    assert run.levels.max() == Level.LOW
