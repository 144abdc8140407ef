"""Tests on what training never showed: full recorded traffic, simulated motorways, and an old radar on its own."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from drive_logs.datasets import commonroad, hundred_car
from drive_logs.drive import START_STAMP
from drive_logs.sensors import CLEAN, NOISY, SensorSetup, sense
from drive_logs.sumo.scenarios import motorway
from drive_logs.traffic import Traffic
from model_training.cut_in import card
from model_training.cut_in.event_report import event_table
from model_training.cut_in.examples import Examples
from model_training.cut_in.scoring import Answers, Tally, rule_warning
from model_training.cut_in.watching import watched_scenes
from model_training.reporting import markdown_table
from roadcast_core.arrays import Mask
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import SECOND
from scene_fusion.fusion import track

EGOS = 3  # vehicles ridden in each scene
MOTORWAYS = 16
AROUND_CONFLICT = 2.0  # s either side of the analysts' start of the conflict


def other_road_sections(
    data: Path, models: Mapping[str, Parameters], rate: float, seed: int, effort: float
) -> list[str]:
    rng = np.random.default_rng(seed)

    def table(examples: Examples) -> str:
        return event_table(examples, {name: Answers.of(examples, chosen) for name, chosen in models.items()}, rate)

    simulated = (motorway(number) for number in range(max(round(MOTORWAYS * effort), 1)))
    return [
        card.FULL_TRAFFIC,
        table(_ridden(commonroad.freeway_scenes(data), CLEAN, rng)),
        card.SIMULATED,
        table(_ridden(simulated, NOISY, rng)),
        card.ANOTHER_SENSOR.format(seconds=AROUND_CONFLICT),
        _labelled_cut_ins(data, models, rate),
    ]


def _ridden(scenes: Iterable[Traffic], setup: SensorSetup, rng: np.random.Generator) -> Examples:
    parts = []
    for number, traffic in enumerate(scenes):
        for column in np.argsort(-traffic.present.sum(0), kind="stable")[:EGOS]:
            parts.append(watched_scenes(track(sense(traffic.ridden(int(column))[0], setup, rng)), number))
    return Examples.stacked([part for part in parts if part is not None])


def _labelled_cut_ins(data: Path, models: Mapping[str, Parameters], rate: float) -> str:
    events = [event for event in hundred_car.events(data) if event.cut_in_side]
    parts = [watched_scenes(track(event.arrivals()), number) for number, event in enumerate(events)]
    examples = Examples.stacked([part for part in parts if part is not None])
    start, side = np.array([(event.start, event.cut_in_side) for event in events])[examples.group].T
    since = (examples.truth.stamp - START_STAMP) / SECOND - start
    at_conflict = (examples.seen.side == side) & (np.abs(since) < AROUND_CONFLICT)

    def count(rows: Mask) -> int:
        return len(np.unique(examples.group[rows & at_conflict]))

    warnings = {name: Answers.of(examples, chosen).warning(examples, rate) for name, chosen in models.items()}
    warnings |= {"Autoware rule A": rule_warning(examples, "A"), "Autoware rule B": rule_warning(examples, "B")}
    rows = [[name, count(on), f"{Tally(examples, on).false_alarms_per_hour():.0f}"] for name, on in warnings.items()]
    seen = f"Of {len(events)} such conflicts, {count(examples.seen.gap >= 0)} have a tracked neighbour on that side."
    seen += (
        f" The corridor is steady enough to start a warning in {examples.trusted[at_conflict].mean():.0%} of that time."
    )
    return f"{seen}\n\n{markdown_table(['', 'Warned of', 'False alarms an hour'], rows)}"
