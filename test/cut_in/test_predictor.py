from dataclasses import replace

import numpy as np
import pytest
from cut_in.cut_in_drives import frames_of, run

from cutin_prediction.estimators import SHIPPED_PAPER
from cutin_prediction.predictor import CutInPredictor
from drive_logs.scripted import LANE_WIDTH, Mover, changes_lane, cut_in, on_a_bend, smooth_step, steady, straight_road
from drive_logs.sensors import CLEAN, NOISY
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.cut_in import CutInParameters
from roadcast_core.predictions import Intent
from roadcast_core.scene import Kind

NO_LINES = replace(NOISY, lanes=False)
SENSORS = {
    "noisy lane lines": replace(NOISY, lane_noise=1.0),
    "no lane lines": NO_LINES,
    "radar alone": replace(NO_LINES, camera=False),
    "camera alone": replace(NOISY, radar=False),
}


def predictor(**settings):
    return CutInPredictor(Parameters(cut_in=CutInParameters(**settings)))


@pytest.fixture(scope="module")
def from_left():
    """Crosses at 7 s."""
    return frames_of(cut_in(1))


def lane_change(speed=20.0, kind=Kind.CAR, width=LANE_WIDTH, duration=6.0, side=1):
    """Crosses at 6 s."""
    mover = changes_lane(25, side * width, speed, 0, 6 - duration / 2, duration, kind)
    return straight_road(6.3, speed, [mover], rate=10, lane_width=width)


@pytest.mark.parametrize(("side", "intent"), [(1, Intent.LEFT_CUT_IN), (-1, Intent.RIGHT_CUT_IN)])
def test_a_cut_in_is_classed_timed_and_warned_of(side, intent):
    result = run(frames_of(cut_in(side)))
    assert result.lead(7) > 0.7
    assert result.at(6.5).probabilities.argmax() == intent
    assert result.at(6.5).time_to_cut_in == pytest.approx(0.5, abs=0.35)
    assert result.at(4).probabilities.argmax() == (Intent.LEFT_KEEP if side > 0 else Intent.RIGHT_KEEP)
    assert result.at(4).time_to_cut_in == -1
    assert not result.others_warned.any()
    assert np.allclose(result.first.probabilities.sum(1), result.first.valid)


def test_the_warning_lasts_across_the_line_and_ends_once_the_vehicle_is_in_our_lane(from_left):
    result = run(from_left)
    assert result.first.warning[(result.t > 6.5) & (result.t < 7.5)].all()
    assert (result.at(7.4).time_to_cut_in, result.at(7.4).probabilities[Intent.LEFT_CUT_IN]) == (0, 1)
    assert not (result.first.warning | result.first.valid)[result.t > 8.1].any()


def test_the_warning_ends_for_a_vehicle_that_stays_astride_the_line():
    result = run(frames_of(straight_road(9, 20, [changes_lane(25, LANE_WIDTH, 20, 1.4, 2, 3)], rate=10)))
    assert result.at(5).warning
    assert not result.first.warning[result.t > 6.8].any()


def test_the_warning_ends_when_the_driver_gives_up():
    def there_and_back(t):
        return pairs(25 + 20 * t, -LANE_WIDTH + 1.6 * (smooth_step(t, 3, 2.5) - smooth_step(t, 5.5, 2.5)))

    result = run(frames_of(straight_road(11, 20, [Mover(Kind.CAR, there_and_back)], rate=10)))
    assert result.at(5).warning
    assert not result.first.warning[result.t > 8.5].any()


@pytest.mark.parametrize(
    "case",
    [
        {"kind": Kind.TRUCK, "duration": 8.0},
        {"kind": Kind.MOTORCYCLE, "duration": 4.0},
        {"speed": 36.0},
        {"speed": 3.0, "duration": 8.0},
        {"width": 2.7},
        {"width": 4.0},
    ],
    ids=str,
)
def test_it_warns_of_any_vehicle_at_any_speed_in_any_lane(case):
    duration = case.get("duration", 6.0)
    assert 0.14 * duration < run(frames_of(lane_change(**case))).lead(6) < duration / 2


@pytest.mark.parametrize("sensors", SENSORS)
def test_it_warns_with_any_sensors(sensors):
    assert 0.4 < run(frames_of(lane_change(), SENSORS[sensors])).lead(6) < 3


@pytest.mark.parametrize("setup", [NOISY, NO_LINES], ids=["lines", "no lines"])
@pytest.mark.parametrize("radius", [250, -400])
def test_on_a_bend_only_the_cut_in_is_warned_of(setup, radius):
    result = run(frames_of(on_a_bend(cut_in(1), radius).resampled(10), setup))
    assert 0.4 < result.lead(7) < 2.5
    assert not result.others_warned.any()


@pytest.mark.parametrize(("speed", "width"), [(3, 2.7), (36, 2.7), (36, 4.0)])
def test_lane_keepers_raise_no_alarm(speed, width):
    keepers = [steady(Kind.TRUCK, 30, width - 0.3, speed), steady(Kind.MOTORCYCLE, 60, 0.3 - width, speed + 1)]
    result = run(frames_of(straight_road(10, speed, keepers, rate=10, lane_width=width)))
    assert result.first.valid[result.t > 0.5].all()
    assert not (result.first.warning | result.others_warned).any()


def test_a_merge_at_the_end_of_the_lane_is_warned_of():
    drive = lane_change(side=-1)
    assert run(frames_of(replace(drive, lane_lines=drive.lane_lines[1:]))).lead(6) > 0.9


def test_a_track_that_appears_in_mid_manoeuvre_is_answered_at_once():
    path = changes_lane(25, LANE_WIDTH, 20, 0, 1, 6).path
    hidden = Mover(Kind.CAR, lambda t: np.where(t[:, None] < 3, np.nan, path(t)))
    result = run(frames_of(straight_road(4.2, 20, [hidden])))
    assert result.at(3.12).valid
    assert result.lead(4) > 0.4


@pytest.mark.parametrize("setup", [NOISY, NO_LINES], ids=["lines", "no lines"])
@pytest.mark.parametrize("duration", [4, 7])
def test_the_ego_changing_lane_raises_no_alarm(setup, duration):
    keepers = [steady(Kind.CAR, x, lane * LANE_WIDTH, 20) for x, lane in ((35, 1), (20, 0), (50, -1), (18, 2))]
    drive = straight_road(duration + 7, changes_lane(0, 0, 20, LANE_WIDTH, 3, duration), keepers, rate=10)
    result = run(frames_of(drive, setup))
    assert result.at(2.5).valid
    assert not (result.first.warning | result.others_warned).any()


def test_a_slow_drift_is_warned_of_sooner_when_we_are_closing_fast():
    def lead(x, ego_speed):
        drifting = Mover(Kind.CAR, lambda t: pairs(x + 10 * t, LANE_WIDTH - 0.5 * np.maximum(t - 2.4, 0)))
        return run(frames_of(straight_road(6.2, ego_speed, [drifting], rate=10), CLEAN)).lead(6)

    assert lead(75, 20) > max(lead(25, 10) + 0.2, 2)


def test_without_lane_lines_a_far_vehicle_is_not_judged():
    drive = straight_road(6, 20, [changes_lane(70, LANE_WIDTH, 20, 0, 3, 6)], rate=10)
    assert run(frames_of(drive, CLEAN)).lead(5.9) > 0.8
    assert run(frames_of(drive, replace(CLEAN, lanes=False))).first.probability.max() <= 0.125


def test_a_vehicle_that_pulls_in_behind_is_no_cut_in():
    result = run(frames_of(straight_road(6, 20, [changes_lane(-12, LANE_WIDTH, 20, 0, 2, 6)], rate=10)))
    assert result.at(4.8).probabilities[Intent.LEFT_CUT_IN] > 0.8
    assert not result.first.warning.any()


def test_more_false_alarms_buy_an_earlier_warning_on_a_running_stage(from_left):
    retuned = predictor(false_alarms_per_hour=2)
    late = run(from_left, retuned).lead(7)
    retuned.retune(Parameters(cut_in=CutInParameters(false_alarms_per_hour=50)))
    assert run(from_left, retuned).lead(7) > late + 0.1


def test_left_hand_traffic_is_the_mirror_image():
    usual = run(frames_of(lane_change(side=1), CLEAN))
    mirrored = run(frames_of(lane_change(side=-1), CLEAN), predictor(overtaking_side="right"))
    assert mirrored.first.probabilities[:, ::-1] == pytest.approx(usual.first.probabilities, abs=0.01)


def test_dropped_frames_cost_no_more_than_their_own_time(from_left):
    assert run(from_left[::4]).lead(7) == pytest.approx(run(from_left).lead(7), abs=0.2)


def test_a_warning_does_not_outlive_its_tracks(from_left):
    stage = predictor()
    run([frame for frame in from_left if frame.t < 7.2], stage)
    across = next(frame.scene for frame in from_left if frame.t >= 7.2)
    assert stage.step(across).warning.any()
    assert not stage.step(replace(across, epoch=across.epoch + 1)).warning.any()


def test_an_empty_scene_gets_an_empty_answer(from_left):
    scene = from_left[50].scene
    assert len(predictor().step(replace(scene, users=scene.users.take(slice(0))))) == 0


@pytest.mark.parametrize("max_learned", [0, 1])
def test_neighbours_past_max_learned_are_still_warned_of(from_left, max_learned):
    result = run(from_left, CutInPredictor(Parameters(max_learned=max_learned)))
    assert result.lead(7) > 0.4
    assert not result.others_warned.any()


def test_the_papers_method_can_be_selected(from_left):
    result = run(from_left, predictor(method="paper"))
    assert result.lead(7) > 0.3
    assert not result.others_warned.any()


def test_a_model_with_other_features_is_refused():
    with pytest.raises(RoadcastError, match="was trained on the features y, lateral_speed"):
        predictor(model=str(SHIPPED_PAPER))
