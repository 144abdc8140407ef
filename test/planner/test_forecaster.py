from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planner.made_up import random_forecast

from planner_feed.forecaster import forecast
from roadcast_core.codecs.forecast import decode_forecast, encode_forecast
from roadcast_core.predictions import Level
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import HISTORY_TIMES, PATH_TIMES


def answers(count=4):
    made = random_forecast(count)
    return {"scene": made.scene, "cut_ins": made.cut_ins, "trajectories": made.trajectories, "risks": made.risks}


def all_finite(result):
    message = decode_forecast(encode_forecast(result))
    columns = [c for t in (message.objects, message.cut_ins, message.pedestrians) for c in t.columns().values()]
    columns += [message.risk.probabilities, message.road.centre, list(vars(message.ego).values())]
    return all(np.isfinite(column).all() for column in columns)


def test_sound_answers_pass_as_ok():
    given_answers = answers()
    result = forecast(**given_answers)
    assert result.status == Status.OK
    assert result.risks is given_answers["risks"]
    assert np.array_equal(result.trajectories.paths.points, given_answers["trajectories"].paths.points)


@pytest.mark.parametrize("count", [0, 4])
@pytest.mark.parametrize("stage", ["cut_ins", "trajectories", "risks"])
def test_a_missing_answer_or_one_for_another_scene_is_degraded(stage, count):
    for answer in (None, answers(2)[stage]):
        result = forecast(**answers(count) | {stage: answer})
        assert result.status == Status.DEGRADED
        assert all_finite(result)


@pytest.mark.parametrize("status", [Status.DEGRADED, Status.STALE])
def test_the_status_is_never_better_than_the_scene_s(status):
    made = answers()
    made["scene"] = replace(made["scene"], status=status)
    assert forecast(**made).status == forecast(made["scene"], None, None, None).status == status


SPOILABLE = {
    "intent": (lambda a: a["cut_ins"].probabilities, Status.DEGRADED),
    "time to cut in": (lambda a: a["cut_ins"].time_to_cut_in, Status.DEGRADED),
    "mode probabilities": (lambda a: a["trajectories"].paths.probabilities, Status.DEGRADED),
    "points": (lambda a: a["trajectories"].paths.points, Status.DEGRADED),
    "spread": (lambda a: a["trajectories"].paths.spread, Status.DEGRADED),
    "risk probabilities": (lambda a: a["risks"].scene.probabilities, Status.DEGRADED),
    "time to collision": (lambda a: a["risks"].pedestrians.time_to_collision, Status.DEGRADED),
    "position": (lambda a: a["scene"].users.position, Status.STALE),
    "size": (lambda a: a["scene"].users.size, Status.STALE),
    "ego speed": (lambda a: a["scene"].ego.speeds[-1:], Status.STALE),
    "lane": (lambda a: a["scene"].road.centre, Status.STALE),
}


@pytest.mark.parametrize("name", SPOILABLE)
@given(at=st.integers(0, 10**4), value=st.sampled_from([np.nan, np.inf, -np.inf, 3e38]))
def test_one_bad_number_is_never_published_and_never_ok(name, at, value):
    made, (pick, status) = answers(), SPOILABLE[name]
    pick(made).flat[at % pick(made).size] = value
    result = forecast(**made)
    assert result.status == status
    assert all_finite(result)
    assert np.allclose(result.trajectories.paths.probabilities.sum(1), 1)


def test_only_the_road_user_with_a_bad_path_falls_back():
    made = answers()
    points, users = made["trajectories"].paths.points, made["scene"].users
    points[1, 0, 5] = np.nan
    result = forecast(**made).trajectories.paths.points
    assert np.allclose(result[1, 0], users.position[1] + users.velocity[1] * PATH_TIMES[:, None], atol=1e-4)
    assert np.array_equal(result[[0, 2, 3]], points[[0, 2, 3]])


def test_a_car_standing_just_ahead_is_high_without_any_other_stage():
    scene = answers(1)["scene"]
    still = np.zeros((1, len(HISTORY_TIMES), 2))
    car = replace(
        scene.users,
        kind=np.array([Kind.CAR], np.uint8),
        existence=np.ones(1),
        samples=np.array([48], np.uint8),
        positions=still + np.array([20, 0]),
        velocities=still,
        accelerations=still,
        headings=still[..., 0],
    )
    result = forecast(replace(scene, users=car), None, None, None)
    assert (result.status, result.risks.scene.level) == (Status.DEGRADED, Level.HIGH)
