"""Runs one node in this process: `python -m roadcast_runtime.live.main NODE [--config FILE] [--ros-args ...]`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from roadcast_core.errors import RoadcastError

STAGES = ("fusion", "cut_in", "trajectories", "risk", "forecast")
CANNOT_START = 2  # an exit code after which a respawn would fail the same way


def main(argv: Sequence[str]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy reads it on import
    stop_requests = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stop_requests.append(received))

    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args

    from roadcast_core.parameters.loading import load_parameters

    parser = argparse.ArgumentParser(prog="roadcast node")
    parser.add_argument("node", choices=STAGES)
    parser.add_argument("--config", type=Path, metavar="FILE.yaml")
    parser.add_argument("--set", action="append", default=[], dest="settings", metavar="NAME=VALUE")
    args = parser.parse_args(remove_ros_args(list(argv)))

    rclpy.init(args=list(argv), signal_handler_options=SignalHandlerOptions.NO)
    try:
        module = import_module(f"roadcast_runtime.live.{args.node}_node")  # each node loads only its own stage
        node = getattr(module, f"{args.node.title().replace('_', '')}Node")(load_parameters(args.config, args.settings))
        node.spin(lambda: not stop_requests)
        node.ros.destroy_node()
    except (RoadcastError, ModuleNotFoundError) as error:
        print(f"roadcast {args.node}: {error}", file=sys.stderr)
        return CANNOT_START
    finally:
        rclpy.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
