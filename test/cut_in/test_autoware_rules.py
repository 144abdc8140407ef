import pytest
from cut_in.cut_in_drives import frames_of, run

from cutin_prediction.autoware_rules import AutowareRule
from drive_logs.scripted import changes_lane, steady, straight_road
from drive_logs.sensors import CLEAN
from roadcast_core.scene import Kind


@pytest.mark.parametrize(("duration", "lead_a", "lead_b"), [(4, 0.8, 0.4), (6, 1.4, 0.7), (8, 1.8, 1.1)])
def test_leads_match_those_of_the_rules_at_10_hz(duration, lead_a, lead_b):
    """The expected leads are of the rules at Autoware's own rate, on a minimum-jerk change across 3.5 m."""
    movers = [changes_lane(25, 3.5, 20, 0, 6 - duration / 2, duration), steady(Kind.CAR, 20, -3.5, 20)]
    frames = frames_of(straight_road(6.2, 20, movers, lane_width=3.5), CLEAN)
    for rule, lead in (("A", lead_a), ("B", lead_b)):
        result = run(frames, AutowareRule(rule))
        assert result.lead(5.95) + 0.05 == pytest.approx(lead, abs=0.15)
        assert not result.others_warned.any()
