"""Options and checks that several commands share."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import load_parameters


def add_bag_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a rosbag2 folder, or one .mcap, .db3 or ROS 1 .bag file")


def add_parameter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE.yaml", help="parameter file, as the launch file takes")
    parser.add_argument(
        "--set", action="append", default=[], dest="settings", metavar="NAME=VALUE", help="one parameter; repeatable"
    )


def add_cluster_options(parser: argparse.ArgumentParser, default_workers: str) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=count, metavar="N", help=f"local processes for bags (default: {default_workers})"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster in their place, such as tcp://HOST:8786")


def parameters_from(args: argparse.Namespace) -> Parameters:
    return load_parameters(args.config, args.settings)


def non_negative(text: str) -> float:
    """An argparse type."""
    value = float(text)
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of 0 or more")
    return value


def positive(text: str) -> float:
    """An argparse type."""
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return value


def count(text: str) -> int:
    """An argparse type."""
    return int(positive(str(int(text))))


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a missing optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RoadcastError(
            f"This command needs the package {error.name}: run `pip install '.[{extra}]'` in roadcast's checkout."
        ) from error
