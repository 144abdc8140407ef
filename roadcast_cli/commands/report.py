"""`roadcast report`: a bag of forecasts as one web page."""

import argparse
from pathlib import Path

from tqdm import tqdm

from drive_analysis.report.contents import figures
from drive_analysis.report.page import write_report
from roadcast_runtime.api import read_forecasts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="the output of `roadcast replay`, or a recording of the live nodes")
    parser.add_argument("--output", type=Path, metavar="FILE.html", help="default: the bag's name, ending in .html")
    parser.add_argument("--topic", help="the forecast topic, where the bag has several")


def run(args: argparse.Namespace) -> int:
    bag = args.bag.resolve()
    output = args.output or bag.parent / f"{bag.name if bag.is_dir() else bag.stem}.html"
    forecasts = tqdm(read_forecasts(args.bag, args.topic), unit=" forecasts", disable=None, leave=False)
    for figure in figures(write_report(forecasts, bag.name, output)):
        print("{label}: {value} ({note})".format(**figure))
    print(f"Wrote {output}")
    return 0
