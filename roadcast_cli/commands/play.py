"""`roadcast play BAG`: any bag that replay reads, into nodes that are running or about to."""

import argparse
import sys
from pathlib import Path

from drive_logs.bags.reader import open_bag
from roadcast_cli.options import add_parameter_options, parameters_from, positive
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.live.supervisor import require_ros

LAST_FRAME_TIME = 0.2  # s for the nodes to finish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path)
    parser.add_argument("--rate", type=positive, default=1.0, help="1 is real time; use --clock with any other")
    parser.add_argument("--clock", action="store_true", help="publish /clock, for nodes with use_sim_time")
    add_parameter_options(parser)
    parser.add_argument("--ros-args", nargs=argparse.REMAINDER, default=[], help="the rest goes to ROS")


def run(args: argparse.Namespace) -> int:
    parameters = parameters_from(args)
    require_ros()
    from roadcast_runtime.live.player import Player, live_inputs

    with open_bag(args.bag) as bag:
        inputs = BagInputs(bag, parameters)
        inputs.require_sensors()
        for warning in inputs.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        for name, topic in inputs.choice.guesses.items():
            print(f"Playing {topic} on the topic that {name} names.")
        types, messages = live_inputs(inputs, parameters)
        with Player(types, clock=args.clock, ros_args=args.ros_args) as player:
            print("Waiting for the five nodes.", flush=True)
            player.wait_for_nodes()
            print(f"Playing {bag.duration:.1f} s.", flush=True)
            list(player.play(messages, args.rate))
            list(player.linger(LAST_FRAME_TIME))
    return 0
