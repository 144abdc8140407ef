"""From bags to a table of alarms per driving hour, and a config file with the chosen setting."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from drive_analysis.tuning.trials import Tally, try_cut_in, try_risk
from drive_logs.bags.reader import open_bag
from model_training.reporting import markdown_table, write_report
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.describe import config_text
from roadcast_core.parameters.loading import changed, flatten, from_flat
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME
from roadcast_runtime.bag_inputs import BagInputs
from scene_fusion.fusion import track

CONFIG_NAME, TABLE_NAME = "tuned.yaml", "tuning.md"
ENOUGH_ALARMS = 10  # a rate counted from fewer is uncertain by a third or more
SENSITIVITIES = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0, 20.0)


@dataclass(frozen=True)
class Knob:
    parameter: str
    values: tuple[float, ...]  # from the quietest up
    run: Callable[[Iterable[Scene], Sequence[Parameters], Sequence[Tally]], None]


KNOBS = {
    "cut_in": Knob("cut_in.false_alarms_per_hour", (1.0, 2.0, 4.0, 8.0, 14.0, 25.0, 50.0, 100.0, 200.0), try_cut_in),
    "scene_risk": Knob("scene_risk.sensitivity", SENSITIVITIES, partial(try_risk, people=False)),
    "pedestrian_risk": Knob("pedestrian_risk.sensitivity", SENSITIVITIES, partial(try_risk, people=True)),
}


def tune(model: str, bags: Sequence[Path], parameters: Parameters, output: Path, alarms_per_hour: float | None) -> None:
    """Writes the most sensitive setting that stays within `alarms_per_hour`; without one, the present setting."""
    knob = KNOBS[model]
    present = flatten(parameters)[knob.parameter]
    results = sweep(knob, sorted({*knob.values, present}), bags, parameters)
    chosen, notes = present, []
    if alarms_per_hour is None:
        notes.append("That is the present setting: give --alarms-per-hour to choose another.")
    else:
        chosen, notes = choose(results, alarms_per_hour)
    minutes = results[chosen].frames * FRAME / 60
    config = output / CONFIG_NAME
    write_report(
        output / TABLE_NAME,
        f"{minutes:.1f} minutes of driving in {len(bags)} bag{'s' * (len(bags) > 1)}.",
        _table(model, results, chosen),
        " ".join([f"{config} sets {knob.parameter} to {chosen:g}.", *notes]),
    )
    note = f"{results[chosen].per_hour(results[chosen].alarms):.1f} alarms an hour on {minutes:.1f} minutes of driving."
    values = changed(parameters) | {knob.parameter: chosen}
    with whole_file(config) as partial_file:
        text = config_text(values, f"Written by `roadcast evaluate {model}`.", {knob.parameter: note})
        partial_file.write_text(text, encoding="utf-8")


def sweep(knob: Knob, values: Sequence[float], bags: Sequence[Path], parameters: Parameters) -> dict[float, Tally]:
    tallies = {value: Tally() for value in values}
    for path in bags:
        with open_bag(path) as bag:
            inputs = BagInputs(bag, parameters)
            inputs.require_sensors()
            for warning in inputs.warnings:
                print(f"roadcast: {warning}", file=sys.stderr)
            trials = [from_flat({knob.parameter: value}, inputs.parameters) for value in values]
            scenes = track(inputs.arrivals(), inputs.parameters)
            progress = tqdm(scenes, path.name, round(bag.duration / FRAME), leave=False, unit=" frames", disable=None)
            knob.run(progress, trials, list(tallies.values()))
    if not tallies[values[0]].frames:
        raise RoadcastError("The bags gave no frames to tune on.")
    return tallies


def choose(results: dict[float, Tally], alarms_per_hour: float) -> tuple[float, list[str]]:
    """The last setting before the first that is too loud: past it, alarms may only seem fewer as they run together."""
    values = sorted(results)
    too_loud = [results[value].per_hour(results[value].alarms) > alarms_per_hour for value in values]
    chosen = values[max(too_loud.index(True) - 1, 0)] if any(too_loud) else values[-1]
    notes = [f"Even the quietest setting gives more than {alarms_per_hour:g} alarms an hour."] if too_loud[0] else []
    hours = results[chosen].frames * FRAME / 3600
    if alarms_per_hour * hours < ENOUGH_ALARMS:
        needed = ENOUGH_ALARMS / alarms_per_hour
        notes.append(f"This is too little driving to trust: measuring that rate takes about {needed:.2g} hours.")
    return chosen, notes


def _table(model: str, results: dict[float, Tally], chosen: float) -> str:
    header = [KNOBS[model].parameter, "Alarms", "An hour", "Time in alarm"]
    if model == "cut_in":
        header += ["False, an hour", "Cut-ins warned", "Mean lead, s"]
    else:
        header += ["MEDIUM or more, an hour", "Time at MEDIUM or more"]
    rows = []
    for value, tally in results.items():
        row = [f"{value:g}{' (chosen)' * (value == chosen)}", tally.alarms, tally.per_hour(tally.alarms)]
        row.append(f"{tally.alarmed_frames / tally.frames:.1%}")
        if model == "cut_in":
            lead = f"{np.mean(tally.leads):.2f}" if tally.leads else "-"
            row += [tally.per_hour(tally.false_alarms), f"{np.count_nonzero(tally.leads)} of {len(tally.leads)}", lead]
        else:
            row += [tally.per_hour(tally.lesser_alarms), f"{tally.lesser_frames / tally.frames:.1%}"]
        rows.append(row)
    return markdown_table(header, rows, digits=1)
