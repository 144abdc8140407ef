"""`roadcast demo`: a cut-in, a crossing pedestrian and a braking lead, seen by noisy sensors."""

import argparse
from itertools import chain
from pathlib import Path

import numpy as np

from drive_analysis.report.page import write_report
from drive_logs.bags.reader import open_bag
from drive_logs.bags.writer import write_bag
from drive_logs.scripted import demo_drive
from drive_logs.sensors import SensorSetup, sense
from roadcast_cli.options import positive
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_runtime.api import read_forecasts
from roadcast_runtime.bag_inputs import BagInputs, write_arrivals
from roadcast_runtime.live.supervisor import Supervisor, has_ros, isolate
from roadcast_runtime.outputs import FORECAST
from roadcast_runtime.provenance import provenance
from roadcast_runtime.replay import Replay
from roadcast_runtime.replay_summary import ReplaySummary

SENSORS = SensorSetup(noise=0.5, misses=0.02)
LAST_FRAME_TIME = 0.15  # s; less than the silence after which forecasts are STALE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=Path("out/demo"), metavar="FOLDER")
    parser.add_argument("--duration", type=positive, default=np.inf, metavar="SECONDS", help="stop early")


def run(args: argparse.Namespace) -> int:
    drive, forecasts, report = demo_drive(), args.output / "forecasts.mcap", args.output / "report.html"
    arrivals = (arrival for arrival in sense(drive, SENSORS) if drive.time_of(arrival.time) < args.duration)
    with open_bag(write_arrivals(args.output / "drive.mcap", arrivals)) as bag:
        inputs = BagInputs(bag, Parameters())
        if has_ros():
            _play_live(inputs, forecasts)
        else:
            print("There is no ROS 2 here, so the drive is replayed in place of being played live.", flush=True)
            replay = Replay(inputs)
            replay.write(inputs.records(), forecasts)
            print("\n".join(replay.summary.lines()))
    write_report(read_forecasts(forecasts), "The demo drive", report)
    print(f"Open {report} in a browser. The bags are beside it.")
    return 0


def _play_live(inputs: BagInputs, output: Path) -> None:
    from roadcast_runtime.live.player import Player, live_inputs
    from roadcast_runtime.live.topics import RELIABLE

    isolate()
    types, messages = live_inputs(inputs, inputs.parameters)
    summary, latencies = ReplaySummary(inputs.bag.start), {}
    print("Starting five ROS 2 nodes, on loopback only.", flush=True)
    with (
        Supervisor(["--ros-args", "--log-level", "error"]) as nodes,
        Player(types) as player,
        write_bag(output, provenance(inputs.parameters)) as bag,
    ):
        player.inbox.subscribe(FORECAST.topic, FORECAST.type, RELIABLE)
        player.wait_for_nodes(nodes.tend, [FORECAST.topic])
        print(f"Playing {inputs.bag.duration:.0f} s: a cut-in, a crossing pedestrian and a braking lead.", flush=True)
        for delivery in chain(player.play(messages), player.linger(LAST_FRAME_TIME)):
            forecast, shown = decode_forecast(delivery.data), len(summary.events)
            if forecast.stamp == 0 or forecast.stamp in latencies:  # the watchdog's, not a frame
                continue
            latencies[forecast.stamp] = player.latency(forecast.stamp)
            bag.write(FORECAST.topic, FORECAST.type, forecast.stamp, delivery.data)
            summary.add(forecast, forecast.stamp)
            for event in summary.events[shown:]:
                print(event, flush=True)
        if not summary.usable:
            raise RoadcastError("The live nodes gave no usable forecast; does DDS work on this machine's loopback?")
    median, worst = 1000 * np.percentile(list(latencies.values()), (50, 99))
    print(f"{summary.lines()[0]}\nFrom sensor message to forecast: {median:.1f} ms median, {worst:.1f} ms p99.")
