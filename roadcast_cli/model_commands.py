"""What `roadcast train` and `roadcast evaluate` share: their options, and the request that they make of a model."""

import argparse
from importlib import import_module
from pathlib import Path

from model_training.request import Request
from roadcast_cli.options import add_parameter_options, needs_extra, parameters_from, positive
from roadcast_core.errors import RoadcastError

MODELS = ("cut_in", "scene_risk", "pedestrians", "pedestrian_risk", "vehicles")
DEFAULT_DATA = Path("../shared/data")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=MODELS, type=lambda name: name.replace("-", "_"))
    parser.add_argument("recordings", nargs="*", type=Path, help="your own bags or files, in place of the public data")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="the public data sets (default: %(default)s)")
    parser.add_argument("--output", type=Path, metavar="DIR", help="for the results (default: out/MODEL)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=positive, default=1.0, help="scales the work; 1 is as the shipped model had")
    add_parameter_options(parser)


def model_request(args: argparse.Namespace) -> Request:
    """Checks the options, and makes the output folder."""
    parameters = parameters_from(args)
    if missing := [path for path in args.recordings if not path.exists()]:
        raise RoadcastError(f"The recording {missing[0]} does not exist.")
    if not args.recordings and not args.data.is_dir():
        raise RoadcastError(f"There is no folder {args.data}: name the public data with --data, or give recordings.")
    output = args.output or Path("out", args.model)
    output.mkdir(parents=True, exist_ok=True)
    return Request(args.data, output, tuple(args.recordings), parameters, args.seed, args.effort)


def run_model_command(action: str, args: argparse.Namespace) -> int:
    """Calls `model_training.<model>.<action>.<action>`."""
    request = model_request(args)
    with needs_extra("train"):
        module = import_module(f"model_training.{args.model}.{action}")
    getattr(module, action)(request)
    return 0
