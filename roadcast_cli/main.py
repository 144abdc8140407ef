"""The `roadcast` command. Only the chosen command's module is imported, which keeps start-up short."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from roadcast_core.errors import RoadcastError
from roadcast_core.version import VERSION

COMMANDS = {
    "replay": "Turn a bag of sensor messages into a bag of forecasts.",
    "run": "Start the five live nodes without launch_ros.",
    "play": "Play a bag's sensor messages into the live nodes.",
    "demo": "Play a generated drive through the live nodes, and write its report.",
    "inspect": "List a bag's sensors, spot likely mistakes and write a config file.",
    "report": "Write a web page that plays a bag of forecasts and scores it by hindsight.",
    "simulate": "Drive the example planner through simulated scenes, on roadcast and on its baselines.",
    "mine": "Replay many bags and write tables of cut-ins, conflicts and the models' own mistakes.",
    "train": "Rebuild a model from public data, or adapt it to your own recordings.",
    "evaluate": "Score a model beside its baselines.",
}
BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
INTERRUPTED = 128 + signal.SIGINT


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: a pool of spinning BLAS threads only takes cores from the vehicle. NumPy reads these once.
    for variable in BLAS_THREADS:
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a bag's names may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser(arguments[0] if arguments else "").parse_args(arguments)
        return int(args.run_command(args))
    except RoadcastError as error:
        print(f"roadcast: {error}", file=sys.stderr)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        print(f"roadcast: {error.strerror or error}{place}.", file=sys.stderr)
    except KeyboardInterrupt:
        print("roadcast: interrupted.", file=sys.stderr)
        return INTERRUPTED
    return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="roadcast", description="Forecasts what road users are about to do.")
    parser.add_argument("--version", action="version", version=f"roadcast {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"roadcast_cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run)
    return parser
