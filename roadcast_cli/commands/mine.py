"""`roadcast mine BAGS... --output DIR`."""

import argparse
import sys
from pathlib import Path

from roadcast_cli.options import add_cluster_options, add_parameter_options, needs_extra, parameters_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bags", nargs="+", metavar="BAG", help="bags, folders of bags, patterns, or fsspec URLs")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="run again with it to resume")
    add_cluster_options(parser, "one per core")
    add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    """Fails if any bag did, with all the others' results written."""
    with needs_extra("fleet"):
        from drive_analysis.mining.mine import mine
    outcome = mine(args.bags, args.output, parameters_from(args), args.scheduler, args.workers)
    print(f"Bags: {outcome.mined} mined, {outcome.skipped} already done, {len(outcome.failed)} failed.")
    print(
        f"Rows in {args.output}: {', '.join(f'{name} {rows}' for name, rows in outcome.lengths.items())}.", flush=True
    )
    for bag, reason in sorted(outcome.failed.items()):
        print(f"roadcast: {reason if bag in reason else f'{bag}: {reason}'}", file=sys.stderr)
    return 1 if outcome.failed else 0
