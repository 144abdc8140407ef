from itertools import islice

import numpy as np
import pytest

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Level
from roadcast_runtime.pipeline import Pipeline

pytest.importorskip("pandas")
from drive_logs.datasets import hundred_car


def test_events_are_in_si_units_with_our_signs(data):
    events = list(islice(hundred_car.events(data), 40))
    speed, yaw_rate, acceleration = (
        np.concatenate([getattr(event, name) for event in events]) for name in ("speed", "yaw_rate", "acceleration")
    )
    assert speed.min() >= 0
    assert np.polyfit(speed * yaw_rate, acceleration[:, 1], 1)[0] == pytest.approx(1, abs=0.35)
    assert np.median([event.start for event in events]) == pytest.approx(30, abs=0.2)


def test_a_recorded_near_crash_is_high_before_the_driver_brakes(data):
    """A check of the whole chain, not of accuracy: the shipped model has seen this event."""
    event = next(event for event in hundred_car.events(data) if event.number == 8379)
    onset = event.t[(event.t > event.start) & (event.acceleration[:, 0] < -4)][0]
    forecasts = list(Pipeline(Parameters()).run(event.arrivals(onset - 4, onset - 0.2)))
    assert forecasts[-1].risks.scene.level == Level.HIGH


def test_a_missing_data_set_is_named(tmp_path):
    with pytest.raises(RoadcastError, match="100-Car"):
        next(hundred_car.events(tmp_path))
