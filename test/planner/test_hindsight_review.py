from dataclasses import replace

import pytest
from planner import known_drive

from drive_analysis.hindsight.events import What
from drive_analysis.hindsight.journal import Journal
from drive_analysis.hindsight.review import review
from drive_logs.scripted import on_a_bend
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import Level
from roadcast_core.scene import Status

FRAME = 0.05  # a tolerance


def reviewed(forecasts):
    journal = Journal()
    for forecast in forecasts:
        journal.add(forecast)
    return review(journal)


def emptied(forecast):
    tables = {name: getattr(forecast, name).take(slice(0)) for name in ("objects", "cut_ins", "pedestrians")}
    return replace(forecast, **tables)


@pytest.fixture(scope="module")
def forecasts():
    return list(known_drive.forecasts())


def test_each_event_is_found_with_its_figures(forecasts):
    result = reviewed(forecasts)
    false, cut_in, risk, person, braking = result.events
    assert (false.what, false.id, false.t) == (What.FALSE_CUT_IN, 2, pytest.approx(2, abs=FRAME))
    assert (cut_in.what, cut_in.id) == (What.CUT_IN, 1)
    assert (cut_in.t, cut_in.lead) == pytest.approx((known_drive.CROSSING, 1.5), abs=FRAME)
    assert (risk.what, risk.id, risk.level, risk.braking) == (What.SCENE_RISK, 3, Level.HIGH, 5)
    assert (person.what, person.id, person.level) == (What.PEDESTRIAN_RISK, 3, Level.HIGH)
    assert (person.t, person.duration, person.time_to_collision) == pytest.approx((9, 1, 1), abs=FRAME)
    assert (braking.what, braking.lead) == (What.HARD_BRAKING, pytest.approx(0.5, abs=FRAME))
    assert (result.seconds, result.metres) == pytest.approx((14, 280))


def test_a_cut_in_with_no_warning_is_a_miss(forecasts):
    silent = (replace(f, cut_ins=replace(f.cut_ins, warning=f.cut_ins.warning & False)) for f in forecasts)
    assert [(e.what, e.lead) for e in reviewed(silent).events if e.id == 1] == [(What.MISSED_CUT_IN, 0)]


@pytest.mark.parametrize("radius", [None, 300, -300])
def test_path_error_is_the_known_bias_on_any_road(radius):
    truth = on_a_bend(known_drive.drive(), radius) if radius else known_drive.drive()
    errors = reviewed(known_drive.forecasts(truth, 1 / radius if radius else 0.0)).path_errors
    assert [error.likeliest for error in errors] == pytest.approx([known_drive.PATH_BIAS] * 6, abs=0.01)
    vehicles, people = (error.constant_velocity for error in errors if error.horizon == 3)
    assert vehicles > 0.3
    assert people < 0.05


def test_repeats_and_a_jump_back_in_time_do_not_disturb_the_scores(forecasts):
    stale = replace(forecasts[-1], status=Status.STALE)
    again = [replace(f, objects=replace(f.objects, id=f.objects.id + 10)) for f in forecasts]
    result = reviewed([replace(emptied(stale), stamp=0), *forecasts, stale, stale, *again])
    assert result.seconds == pytest.approx(28)
    assert result.cut_ins.leads == pytest.approx([1.5, 1.5], abs=FRAME)
    assert all(error.likeliest == pytest.approx(known_drive.PATH_BIAS, abs=0.01) for error in result.path_errors)


def test_an_empty_road_has_no_scores_and_no_forecasts_are_refused(forecasts):
    result = reviewed(map(emptied, forecasts[:50]))
    assert result.events == result.path_errors == []
    with pytest.raises(RoadcastError, match="no forecasts"):
        reviewed([])


def test_a_parked_car_that_the_corridor_sweeps_over_has_not_cut_in(forecasts):
    parked = [replace(f, objects=replace(f.objects, velocity=0 * f.objects.velocity)) for f in forecasts]
    assert len(reviewed(parked).cut_ins.leads) == 0
    with_lines = (replace(f, road=replace(f.road, measured=~f.road.measured)) for f in parked)
    assert len(reviewed(with_lines).cut_ins.leads) == 1
