"""`roadcast simulate`: the closed loop."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from roadcast_cli.model_commands import DEFAULT_DATA
from roadcast_cli.options import add_parameter_options, count, needs_extra, parameters_from, positive
from roadcast_core.errors import RoadcastError

with needs_extra("train"):
    from drive_analysis.simulation import tables
    from drive_analysis.simulation.predictors import PREDICTORS
    from drive_analysis.simulation.study import FAMILIES, RECORDED, TUNED, Study, tuning_costs
    from model_training.reporting import write_report

TUNING_SHARE = 0.15  # as many scenes as this much of the study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, names in (("--families", list(FAMILIES)), ("--predictors", list(PREDICTORS))):
        parser.add_argument(option, nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--share", type=positive, default=1.0, help="run only this much of each family, such as 0.1")
    parser.add_argument("--tune", action="store_true", help="first tune the planner for each predictor afresh")
    parser.add_argument("--seed", type=count, default=1)
    parser.add_argument("--jobs", type=count, default=os.cpu_count(), help="processes (default: one per core)")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="the public data sets (default: %(default)s)")
    parser.add_argument("--output", type=Path, default=Path("out/simulation"), metavar="DIR")
    add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    families, predictors = list(dict.fromkeys(args.families)), list(dict.fromkeys(args.predictors))
    if set(RECORDED) & set(families) and not args.data.is_dir():
        others = " ".join(family for family in FAMILIES if family not in RECORDED)
        raise RoadcastError(f"Recorded drivers need NGSIM in {args.data}: give --data, or `--families {others}`.")
    if args.share > 1:
        raise RoadcastError("--share is at most 1; for more scenes, run again with another --seed.")
    study = Study(families, args.share, args.seed, args.data, parameters_from(args), args.jobs)
    args.output.mkdir(parents=True, exist_ok=True)
    settings, sections = TUNED, []
    if args.tune:
        costs = tuning_costs(replace(study, share=args.share * TUNING_SHARE, for_tuning=True), predictors)
        settings = {name: min(own, key=own.__getitem__) for name, own in costs.items()}
        sections.append(tables.tuning(costs))
    runs = study.run([(name, settings[name]) for name in predictors])
    tables.write_runs(args.output / "runs.csv", runs)
    title = (
        f"Simulated: {len(runs) // len(predictors)} scenes, seed {args.seed}. Each run is in {args.output}/runs.csv."
    )
    write_report(args.output / "results.md", title, tables.overall(runs), tables.by_family(runs), *sections)
    return 0
