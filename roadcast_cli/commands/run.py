"""`roadcast run`: the five live nodes, until Ctrl-C."""

import argparse
import signal
import time
from contextlib import suppress

from roadcast_cli.options import add_parameter_options, parameters_from
from roadcast_runtime.live.supervisor import Supervisor, require_ros

TEND_PERIOD = 0.1  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parameter_options(parser)
    parser.add_argument(
        "--ros-args", nargs=argparse.REMAINDER, default=[], help="the rest goes to each node, as in -r __ns:=/ego"
    )


def run(args: argparse.Namespace) -> int:
    parameters_from(args)  # a mistake is reported once, not by each node
    require_ros()
    arguments = [f"--config={args.config}"] if args.config else []
    arguments += [*(f"--set={setting}" for setting in args.settings), "--ros-args", *args.ros_args]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Supervisor(arguments) as nodes:
        while True:
            nodes.tend()
            time.sleep(TEND_PERIOD)
    return 0
