import json
import re
from pathlib import Path

import yaml
from planner.made_up import random_forecast

from roadcast_core.codecs.types import deserialize
from roadcast_core.parameters import Parameters
from roadcast_runtime.outputs import FORECAST, MARKERS

CONFIG = Path(__file__).parents[2] / "config"
DRAWN = {f"/{MARKERS.topic}", Parameters().plan.topic}


def test_rviz_shows_our_topics_in_their_frame():
    manager = yaml.safe_load((CONFIG / "roadcast.rviz").read_text())["Visualization Manager"]
    assert {display["Topic"]["Value"] for display in manager["Displays"]} == DRAWN
    marker = deserialize(MARKERS.encode(random_forecast(1)), MARKERS.type).markers[-1]
    assert manager["Global Options"]["Fixed Frame"] == marker.header.frame_id


def test_every_field_that_foxglove_plots_exists():
    panels = json.loads((CONFIG / "foxglove_layout.json").read_text())["configById"]
    assert set(panels["3D!road"]["topics"]) == DRAWN
    for path in (path["value"] for panel in panels.values() for path in panel.get("paths", ())):
        topic, *steps = re.findall(r"[^.\[\]]+", path)
        assert topic == f"/{FORECAST.topic}"
        value = deserialize(FORECAST.encode(random_forecast(1)), FORECAST.type)
        for step in steps:
            value = value[int(step)] if step.isdigit() else getattr(value, step)
        assert 0 <= value <= 2
