"""`roadcast evaluate MODEL [RECORDING...]`."""

import argparse

from roadcast_cli.model_commands import add_model_arguments, model_request, run_model_command
from roadcast_cli.options import needs_extra, positive
from roadcast_core.errors import RoadcastError

TUNABLE = ("cut_in", "scene_risk", "pedestrian_risk")
TABLE_SUFFIXES = (".csv", ".txt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "--alarms-per-hour",
        type=positive,
        metavar="N",
        help="only tune: write a config with the most sensitive setting that stays within N alarms a driving hour",
    )


def run(args: argparse.Namespace) -> int:
    """On bags, a model with a sensitivity parameter has it swept first."""
    on_bags = args.recordings and not any(path.suffix.lower() in TABLE_SUFFIXES for path in args.recordings)
    if on_bags and args.model in TUNABLE:
        with needs_extra("train"):
            from drive_analysis.tuning.sweep import CONFIG_NAME, tune
        request = model_request(args)
        if args.config and args.config.resolve() == (request.output / CONFIG_NAME).resolve():
            raise RoadcastError(f"The result would overwrite {args.config}: choose another --output folder.")
        tune(args.model, request.recordings, request.parameters, request.output, args.alarms_per_hour)
    elif args.alarms_per_hour:
        raise RoadcastError(f"--alarms-per-hour needs bags, and one of the models {', '.join(TUNABLE)}.")
    return 0 if args.alarms_per_hour else run_model_command("evaluate", args)
