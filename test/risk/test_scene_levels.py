from dataclasses import replace

import numpy as np
import pytest
from risk.risk_drives import CAMERA_ONLY, FAR_SIGHTED, HALF_CAR, NOSE, RADAR_ONLY, assessed, with_users

from drive_logs.scripted import LANE_WIDTH, brakes, changes_lane, crowd, on_a_bend, steady, straight_road
from planner_feed.forecaster import forecast
from risk_assessment.assessor import RiskAssessor
from roadcast_core.combine import combine
from roadcast_core.kinematic_floor import DELAY, floor_risks
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.risk import SceneRiskParameters
from roadcast_core.predictions import CutIns, Intent, Level
from roadcast_core.scene import Kind, Status

BRAKING = 6.0  # m/s^2
SENSORS = pytest.mark.parametrize("setup", [FAR_SIGHTED, RADAR_ONLY], ids=["fused", "radar"])


def lead_at(gap, speed, y=0.0):
    return steady(Kind.CAR, NOSE + HALF_CAR + gap, y, speed)


def closest_gap(lead, speed, braking_from):
    t = np.arange(0, 20, 0.02)
    return (lead.path(t) - brakes(0, 0, speed, braking_from, BRAKING).path(t))[:, 0].min() - NOSE - HALF_CAR


def floor_of(scene):
    return floor_risks(scene, *combine(scene, None, None))


@SENSORS
@pytest.mark.parametrize(("own", "other"), [(10, 0), (50, 0), (90, 0), (130, 0), (30, 20), (80, 20), (130, 70)])
def test_a_standing_or_slower_lead_is_high_while_braking_can_still_avoid_it(own, other, setup):
    closing = (own - other) / 3.6
    lead = lead_at(closing**2 / (2 * BRAKING) + 2.5 * closing, other / 3.6)
    run = assessed(straight_road(2.5, own / 3.6, [lead]), setup)
    assert closest_gap(lead, own / 3.6, run.first() + 0.1) > 0
    assert run.levels[-1] == Level.HIGH
    assert list(run.risks[-1].scene.object_ids) == list(run.scenes[-1].users.id)


@SENSORS
@pytest.mark.parametrize(
    ("speed", "gap", "deceleration"), [(20, 8, 4), (50, 12, 2), (50, 12, 6), (50, 40, 6), (130, 40, 6)]
)
def test_a_braking_lead_is_high_while_braking_can_still_avoid_it(speed, gap, deceleration, setup):
    lead = brakes(NOSE + HALF_CAR + gap, 0, speed / 3.6, 1.5, deceleration)
    run = assessed(straight_road(4.5, speed / 3.6, [lead]), setup)
    assert run.first() > 1.5
    assert closest_gap(lead, speed / 3.6, run.first() + 0.1) > 0


def test_a_standing_lead_on_a_bend_is_high_and_one_straight_ahead_beside_the_road_is_not():
    assert assessed(on_a_bend(straight_road(2.5, 15, [lead_at(55, 0)]), 80)).levels[-1] == Level.HIGH
    assert assessed(on_a_bend(straight_road(4, 15, [lead_at(55, 0, -3.5)]), 80)).levels.max() == Level.LOW


HARMLESS = {
    "following": (25, [lead_at(35, 25)]),
    "parked cars": (12, [lead_at(15 + 7 * k, 0, -2.7) for k in range(8)]),
    "oncoming": (20, [lead_at(50 + 30 * k, -20, LANE_WIDTH) for k in range(4)]),
    "passing a queue": (20, [lead_at(10 + 8 * k, 5, -LANE_WIDTH) for k in range(8)]),
    "posts": (25, [steady(Kind.UNKNOWN, 30 + 15 * k, 2.4, 0) for k in range(6)]),
    "waiting in a queue": (0, [lead_at(1.5, 0), lead_at(-3, 8, LANE_WIDTH)]),
    "tailgated": (15, [steady(Kind.CAR, -18, 0, 18)]),
}


@pytest.mark.parametrize("setup", [FAR_SIGHTED, RADAR_ONLY, CAMERA_ONLY], ids=["fused", "radar", "camera"])
@pytest.mark.parametrize("name", HARMLESS)
def test_ordinary_traffic_is_never_high(name, setup):
    levels = assessed(straight_road(3.5, *HARMLESS[name]), setup).levels
    assert levels.max() < Level.HIGH
    assert (levels == Level.LOW).mean() > 0.8


def test_a_creeping_queue_between_crowded_pavements_is_low():
    assert assessed(crowd(64, 3)).levels.max() == Level.LOW


@pytest.mark.parametrize("values", [{"z": 5.5}, {"kind": Kind.UNDER_DRIVABLE}, {"kind": Kind.OVER_DRIVABLE}])
def test_what_we_can_drive_under_or_over_is_low(values):
    run = assessed(straight_road(2, 25, [lead_at(70, 0)]), RADAR_ONLY, change=lambda scene: with_users(scene, **values))
    assert run.levels.max() == Level.LOW


def test_a_standing_echo_that_traffic_has_driven_through_is_not_high():
    run = assessed(straight_road(2, 25, [lead_at(60, 0), lead_at(70, 25)]), RADAR_ONLY)
    assert max(floor_of(scene).scene.level for scene in run.scenes) == Level.LOW


def test_a_head_on_and_a_crossing_vehicle_are_high_before_the_impact():
    for other in (lead_at(90, -15), steady(Kind.CAR, NOSE + 45, -30, 0, 10)):
        assert assessed(straight_road(2.5, 15, [other])).first() < 1.8


def test_a_close_cut_in_is_raised_at_the_line_and_high_while_braking_can_still_avoid_it():
    cutting_in = changes_lane(32, LANE_WIDTH, 18, 0, 0.3, 3)
    run = assessed(straight_road(3, 25, [lead_at(60, 25), cutting_in]))
    frame = int(np.argmax(run.levels == Level.HIGH))
    users = run.scenes[frame].users
    assert 0.5 < run.first(Level.MEDIUM) < 2.0
    assert closest_gap(cutting_in, 25, run.first() + DELAY) > 0
    assert run.risks[frame].scene.object_ids[0] == users.id[users.position[:, 0].argmin()]


def test_a_likely_cut_in_raises_the_risk_before_it_has_moved():
    scene = assessed(straight_road(1.5, 25, [lead_at(17, 18, LANE_WIDTH)])).scenes[-1]
    likely = CutIns(np.array([True]), np.eye(4)[[Intent.LEFT_CUT_IN]], np.array([True]), np.array([1.0]))
    assert RiskAssessor(Parameters()).step(scene, None, None).scene.level == Level.LOW
    assert RiskAssessor(Parameters()).step(scene, likely, None).scene.level == Level.HIGH


def test_a_plan_to_brake_changes_nothing():
    def planning_to_stop(scene):
        return replace(scene, ego=replace(scene.ego, plan=np.minimum(scene.ego.path, 8), has_plan=True))

    drive = straight_road(2, 15, [lead_at(45, 0)])
    plain, planned = assessed(drive), assessed(drive, change=planning_to_stop)
    assert plain.levels[-1] == Level.HIGH
    np.testing.assert_array_equal(plain.levels, planned.levels)


def test_the_egos_own_hard_braking_does_not_raise_the_level():
    assert assessed(straight_road(3.5, brakes(0, 0, 20, 1.5, 7), [lead_at(25, 20)])).levels.max() == Level.LOW


def test_the_level_rises_once_never_sits_below_the_floor_and_has_proper_probabilities():
    run = assessed(straight_road(4.5, 14, [brakes(30, 0, 14, 1.5, 4)]))
    assert list(run.levels[np.r_[True, np.diff(run.levels) != 0]]) in ([0, 1, 2], [0, 2])
    for scene, risks in zip(run.scenes, run.risks, strict=True):
        assert risks.scene.level >= floor_of(scene).scene.level
        assert risks.scene.probabilities.min() >= 0
        assert risks.scene.probabilities.sum() == pytest.approx(1)


def test_sensitivity_moves_the_learned_level_but_not_the_floor():
    drive = straight_road(4.5, 14, [brakes(22, 0, 14, 1.5, 3)])
    runs = [
        assessed(drive, parameters=Parameters(scene_risk=SceneRiskParameters(sensitivity=value))) for value in (0.05, 5)
    ]
    floor = [t for t, scene in zip(runs[0].t, runs[0].scenes, strict=True) if floor_of(scene).scene.level == Level.HIGH]
    assert runs[1].first() < runs[0].first() <= floor[0]


def test_a_held_level_ends_on_time_and_when_tracks_start_afresh():
    danger = assessed(straight_road(1, 15, [lead_at(30, 0)])).scenes[-1]
    gone = with_users(danger, z=9.0)
    for later, epoch, level in ((0.4, 0, Level.HIGH), (0.6, 0, Level.LOW), (0.04, 1, Level.LOW)):
        assessor = RiskAssessor(Parameters())
        assessor.step(danger, None, None)
        scene = replace(gone, stamp=danger.stamp + round(later * 1e9), epoch=danger.epoch + epoch)
        assert assessor.step(scene, None, None).scene.level == level


def test_an_empty_scene_is_low_and_a_stale_one_is_not_ok():
    run = assessed(straight_road(0.5, 20, []))
    risks = run.risks[-1].scene
    assert (risks.level, len(risks.object_ids)) == (Level.LOW, 0)
    assert risks.probabilities[Level.LOW] == pytest.approx(1)
    stale = replace(run.scenes[-1], status=Status.STALE)
    assert forecast(stale, *combine(stale, None, None), run.risks[-1]).status == Status.STALE
