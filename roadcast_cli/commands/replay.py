"""`roadcast replay BAG --output OUT.mcap`."""

import argparse
import shlex
import sys
from pathlib import Path

from drive_logs.bags.reader import open_bag
from roadcast_cli.options import add_bag_argument, add_parameter_options, non_negative, parameters_from, positive
from roadcast_cli.progress import with_progress
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.replay import Replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bag_argument(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="OUT.mcap")
    parser.add_argument("--start", type=non_negative, default=0.0, metavar="SECONDS", help="skip the bag's beginning")
    parser.add_argument("--duration", type=positive, metavar="SECONDS", help="stop after this much of the bag")
    parser.add_argument("--copy-inputs", action="store_true", help="write the input topics to the output too")
    add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    parameters = parameters_from(args)
    with open_bag(args.bag) as bag:
        inputs = BagInputs(bag, parameters)
        replay = Replay(inputs)
        for name, topic in inputs.choice.guesses.items():
            print(f"Using {topic}. To do the same live: --set {shlex.quote(f'{name}={topic}')}", flush=True)
        _warn(inputs.warnings)
        records = with_progress(inputs.records(args.start, args.duration), *inputs.span(args.start, args.duration))
        replay.write(records, args.output, args.copy_inputs)
    print("\n".join([*replay.summary.lines(), f"Wrote {args.output}."]), flush=True)
    _warn(replay.summary.input_problems())
    return 0


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
