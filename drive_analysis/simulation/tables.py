"""The closed loop's results, as Markdown and as a row for each run."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from drive_analysis.simulation.outcome import Outcome
from drive_analysis.simulation.study import Run
from model_training.reporting import markdown_table
from planner_feed.example_planner import Settings
from roadcast_core.files import whole_file

CLOSE_TIME = 10.0  # s; a scene that never came closer counts as this


def _by_predictor(runs: Sequence[Run]) -> dict[str, list[Outcome]]:
    names = dict.fromkeys(run.predictor for run in runs)
    return {name: [run.outcome for run in runs if run.predictor == name] for name in names}


def overall(runs: Sequence[Run]) -> str:
    """Speed and braking are compared on the scenes that every predictor finished, as a collision ends a run."""
    outcomes = _by_predictor(runs)
    finished = [not any(o.collision for o in scene) for scene in zip(*outcomes.values(), strict=True)]
    rows = []
    for name, own in outcomes.items():
        common = [o for o, kept in zip(own, finished, strict=True) if kept] or own
        needless, hours = sum(o.needless_brakes for o in own), sum(o.seconds for o in own) / 3600
        rows.append(
            [
                name,
                sum(o.collision for o in own),
                sum(o.hard_brakes for o in own),
                np.percentile([min(o.time_to_collision, CLOSE_TIME) for o in common], 10),
                np.mean([o.peak_braking for o in common]),
                f"{needless / hours:.1f} ({needless})",
                sum(o.metres for o in common) / sum(o.seconds for o in common),
            ]
        )
    header = ["Predictor", "Collisions", "Hard brakes", "Least time to collision, 10th percentile, s"]
    header += ["Mean peak braking, m/s²", "Needless brakes an hour (count)", "Mean speed, m/s"]
    return markdown_table(header, rows)


def by_family(runs: Sequence[Run]) -> str:
    rows = []
    for family in dict.fromkeys(run.family for run in runs):
        groups = _by_predictor([run for run in runs if run.family == family]).values()
        counts = [np.sum([(o.collision, o.hard_brakes, o.needless_brakes) for o in own], axis=0) for own in groups]
        rows.append([family, len(next(iter(groups))), *(" / ".join(map(str, three)) for three in counts)])
    return markdown_table(["Collisions / hard / needless", "Scenes", *_by_predictor(runs)], rows)


def tuning(costs: Mapping[str, Mapping[Settings, float]]) -> str:
    candidates = next(iter(costs.values()))
    rows = [[f"{s.look_ahead:g} s, {s.margin:g} m", *(float(own[s]) for own in costs.values())] for s in candidates]
    return markdown_table(["Tuning cost by look-ahead and margin", *costs], rows, digits=1)


def write_runs(path: Path, runs: Sequence[Run]) -> None:
    rows = [{"family": r.family, "scene": r.scene, "predictor": r.predictor, **asdict(r.outcome)} for r in runs]
    with whole_file(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
