"""What `roadcast train` and `roadcast evaluate` share: their options, and the request that they make of a model."""

import argparse
from importlib import import_module
from pathlib import Path

from model_training.request import Request
from roadcast_cli.options import add_cluster_options, add_parameter_options, needs_extra, parameters_from, positive
from roadcast_core.errors import RoadcastError

MODELS = ("cut_in", "scene_risk", "pedestrians", "pedestrian_risk", "vehicles")
MINED_DRIVES = "drives.parquet"
DEFAULT_DATA = Path("../shared/data")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=MODELS, type=lambda name: name.replace("-", "_"))
    parser.add_argument(
        "recordings", nargs="*", type=Path, help="your own bags, files or mined drives, in place of the public data"
    )
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="the public data sets (default: %(default)s)")
    parser.add_argument("--output", type=Path, metavar="DIR", help="for the results (default: out/MODEL)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=positive, default=1.0, help="scales the work; 1 is as the shipped model had")
    add_cluster_options(parser, "1")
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
    if args.scheduler or (args.workers or 1) > 1:
        with needs_extra("fleet"):
            import_module("distributed")
    recordings = tuple(dict.fromkeys(bag for path in args.recordings for bag in _recordings(path, output)))
    return Request(args.data, output, recordings, parameters, args.seed, args.effort, args.workers, args.scheduler)


def _recordings(path: Path, output: Path) -> list[Path]:
    """The drives of a folder or table from `roadcast mine`; anything else stands for itself."""
    table = path / MINED_DRIVES if path.is_dir() else path
    if table.suffix.lower() != ".parquet" or not table.is_file():
        return [path]
    with needs_extra("fleet"):
        from drive_analysis.mining.locations import kept_copy
        from drive_analysis.mining.tables import bags_in
    return [kept_copy(name, output / "recordings") for name in bags_in(table)]


def run_model_command(action: str, args: argparse.Namespace) -> int:
    """Calls `model_training.<model>.<action>.<action>`."""
    request = model_request(args)
    with needs_extra("train"):
        module = import_module(f"model_training.{args.model}.{action}")
    getattr(module, action)(request)
    return 0
