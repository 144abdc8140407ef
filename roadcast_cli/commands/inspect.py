"""`roadcast inspect BAG [--output FILE.yaml]`."""

import argparse
from pathlib import Path

from drive_analysis.inspection.inspection import Inspection
from drive_analysis.inspection.survey import survey, surveyed_topics
from drive_analysis.inspection.text import inspection_text
from drive_logs.bags.reader import open_bag
from roadcast_cli.options import add_bag_argument, add_parameter_options, parameters_from
from roadcast_cli.progress import with_progress
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bag_argument(parser)
    parser.add_argument("--output", type=Path, metavar="FILE.yaml", help="a new config file (default: print it)")
    add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    parameters = parameters_from(args)
    if args.output and args.output.exists():
        raise RoadcastError(f"{args.output} exists, and may hold your edits: remove it, or choose another output.")
    with open_bag(args.bag) as bag:
        records = with_progress(bag.messages(surveyed_topics(bag)), bag.start, bag.end)
        inspection = Inspection(bag, survey(bag, records), parameters)
        try:
            inspection.examine()
        finally:
            print(inspection_text(inspection), flush=True)
    if args.output is None:
        print(f"\n{inspection.config(Path.cwd())}", end="")
        return 0
    args.output.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(args.output) as partial:
        partial.write_text(inspection.config(args.output.parent), encoding="utf-8")
    print(f"Wrote {args.output}. Read its CHECK notes, then pass it to replay and to the launch file.")
    return 0
