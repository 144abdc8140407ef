from dataclasses import replace

import numpy as np
import pytest
from cut_in.cut_in_drives import frames_of
from hypothesis import given
from hypothesis import strategies as st

from cutin_prediction.hindsight import Hindsight, Sightings
from drive_logs.scripted import LANE_WIDTH, changes_lane, cut_in, steady, straight_road
from drive_logs.sensors import NOISY
from roadcast_core.scene import Kind

T = np.arange(300) / 10


def track(times, gaps, number=1, along=20.0):
    gap, same = np.interp(T, times, gaps), np.ones(len(T), int)
    return Sightings(number * same, np.arange(len(T)) * 10**8, along * same, gap, (gap >= 0) * same, same > 0)


CROSSES_AT_20 = track([17.95, 21.95], [1.75, -1.75])


def between(start, end):
    return (start - 0.01 <= T) & (end - 0.01 > T)


def test_a_cut_in_is_dated_at_the_line():
    hindsight = Hindsight(CROSSES_AT_20)
    assert T[hindsight.cut_ins] == [20]
    assert hindsight.time_to_cut_in[170] == pytest.approx(3)
    assert T[hindsight.calm][[0, -1]] == pytest.approx([1, 13.9])


def test_touching_the_line_is_no_cut_in_but_justifies_a_warning():
    hindsight = Hindsight(track([18, 20, 22], [1.75, -0.3, 1.75]))
    assert not len(hindsight.cut_ins)
    assert not len(hindsight.score(between(17, 19.7)).false_alarms)


@pytest.mark.parametrize(
    "sightings",
    [track([0, 4], [1.75, -1.75]), track([18, 22], [1.75, -1.75], along=70), track([20, 20.1], [1, -1])],
    ids=["barely seen", "far ahead", "the ego's lane changed"],
)
def test_other_crossings_do_not_count(sightings):
    assert not len(Hindsight(sightings).cut_ins)


@pytest.mark.parametrize(
    ("warning", "lead"),
    [
        (between(18.5, 21), 1.5),
        (between(15, 21), 4),
        (between(16, 19) | between(19.3, 21), 0.7),
        (between(18, 19.8), 0),
    ],
)
def test_the_lead_is_unbroken_and_capped(warning, lead):
    assert Hindsight(CROSSES_AT_20).score(warning).lead == pytest.approx(lead)


def test_false_alarms_are_counted_by_onset_in_calm_time():
    score = Hindsight(CROSSES_AT_20).score(between(3, 4) | between(8, 8.3))
    assert T[score.false_alarms] == pytest.approx([3, 8])
    assert score.false_alarms_per_hour == pytest.approx(2 / 13 * 3600)
    assert score.false_time == pytest.approx(1.3 / 13)


@given(st.integers(0, 2**32 - 1))
def test_the_order_of_rows_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    sightings = Sightings.stacked([CROSSES_AT_20, track(np.linspace(0, 30, 8), rng.uniform(-1.7, 3, 8), number=2)])
    warning, order = rng.random(len(sightings)) < 0.8, rng.permutation(len(sightings))
    plain, shuffled = Hindsight(sightings).score(warning), Hindsight(sightings.take(order)).score(warning[order])
    assert np.array_equal(plain.leads, shuffled.leads)
    assert np.array_equal(plain.false_alarms, order[shuffled.false_alarms])


def test_no_sightings_score_nothing():
    score = Hindsight(CROSSES_AT_20.take(slice(0))).score(np.zeros(0, bool))
    assert (score.lead, score.false_alarms_per_hour, score.hours) == (0, 0, 0)


@pytest.mark.parametrize("lanes", [True, False])
def test_in_tracked_scenes_only_the_other_vehicles_lane_change_is_a_cut_in(lanes):
    def cut_ins(drive):
        frames = frames_of(drive.resampled(10), replace(NOISY, lanes=lanes))
        sightings = Sightings.stacked([Sightings.of(frame.scene) for frame in frames])
        return [drive.time_of(stamp) for stamp in sightings.stamp[Hindsight(sightings).cut_ins]]

    assert cut_ins(cut_in()) == pytest.approx([7], abs=0.25)
    ego = changes_lane(0, 0, 20, LANE_WIDTH, 4, 5)
    assert cut_ins(straight_road(11, ego, [steady(Kind.CAR, 30, LANE_WIDTH, 20)])) == []
