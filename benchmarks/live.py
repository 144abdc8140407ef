"""The five nodes over DDS in real time, seen from a sixth process that plays the sensors and reads the forecast."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, product
from pathlib import Path

import numpy as np
import psutil

from benchmarks.scenes import BUS_RATE, DBC, as_messages, crowd_arrivals, with_busy_bus, write_map
from drive_logs.bags.storage import Record
from drive_logs.scripted import demo_drive
from drive_logs.sensors import NOISY, sense
from roadcast_core.codecs import cdr
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME_NS, SECOND
from roadcast_runtime.live.backlog import steady_time
from roadcast_runtime.live.player import Player
from roadcast_runtime.live.supervisor import Supervisor
from roadcast_runtime.live.topics import RELIABLE
from roadcast_runtime.outputs import FORECAST, PREDICTED_OBJECTS

Row = dict[str, object]
LAST_FRAME_TIME = 0.15  # s
SOAK_SAMPLES = 6
FRAMES_IN_FLIGHT = 2
PATIENCE = 30.0  # s


@contextmanager
def _running(
    types: dict[str, str], *arguments: str, clock: bool = False
) -> Iterator[tuple[Player, list[psutil.Process]]]:
    ros_args = ["--ros-args", "--log-level", "error", "-p", f"use_sim_time:={clock}"]
    with Supervisor([*arguments, *ros_args]) as nodes, Player(types, clock=clock) as player:
        player.inbox.subscribe(FORECAST.topic, FORECAST.type, RELIABLE)
        player.wait_for_nodes(nodes.tend, [FORECAST.topic])
        yield player, [psutil.Process(process.pid) for process in nodes.processes.values()]


def _cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _memory(processes: Sequence[psutil.Process]) -> Row:
    used = [process.memory_full_info() for process in processes]
    return {"PSS, MB": round(sum(one.pss for one in used) / 1e6), "RSS, MB": round(sum(one.rss for one in used) / 1e6)}


def _latency_row(users: int, seconds: float, map_path: Path | None) -> Row:
    types, messages = as_messages(crowd_arrivals(users, seconds, localised=bool(map_path)))
    latencies, degraded, published = {}, 0, 0
    with _running(types, *([f"--set=map.path={map_path}"] if map_path else [])) as (player, processes):
        if map_path:
            player.inbox.subscribe(PREDICTED_OBJECTS.topic, PREDICTED_OBJECTS.type, RELIABLE)
        list(player.linger(1))
        cpu = _cpu_seconds(processes)
        for delivery in chain(player.play(messages), player.linger(LAST_FRAME_TIME)):
            if delivery.topic == FORECAST.topic and (stamp := _stamp(delivery.data)) and stamp not in latencies:
                latencies[stamp] = player.latency(stamp)
                forecast = decode_forecast(delivery.data)
                degraded, published = degraded + (forecast.status != Status.OK), len(forecast.objects)
        cpu, memory = _cpu_seconds(processes) - cpu, _memory(processes)
    if published != users:
        raise RuntimeError(f"the last forecast has {published} road users of {users}")
    p50, p99, worst = 1000 * np.percentile(list(latencies.values()), (50, 99, 100))
    return {
        "Road users": users,
        "Map": "yes" if map_path else "no",
        "p50, ms": p50,
        "p99, ms": p99,
        "Max, ms": worst,
        "Dropped": len({time for time, _, _ in messages} - set(latencies)),
        "Not OK": degraded,
        "CPU, % of a core": 100 * cpu / seconds,
        **memory,
    }


def _stamp(message: bytes) -> int:
    seconds, nanoseconds = np.frombuffer(message, "<u4", 2, len(cdr.LITTLE_ENDIAN)).tolist()
    return int(seconds * SECOND + nanoseconds)


def latency(sizes: Sequence[int], seconds: float, folder: Path) -> Iterator[Row]:
    for users, map_path in product(sizes, (None, write_map(folder / "road.osm"))):
        yield _latency_row(users, seconds, map_path)


def can_bus(seconds: float, folder: Path) -> Iterator[Row]:
    """An empty road with ego motion from a twist, and then from a busy CAN bus. The difference is the bus's cost."""
    (folder / "car.dbc").write_text(DBC)
    settings = f"can.dbc={folder / 'car.dbc'}", "can.speed=MOTION.SPEED", "can.yaw_rate=MOTION.YAW"
    for source, given in (("twist, 25 Hz", ()), (f"CAN, {BUS_RATE} frames a second", settings)):
        arrivals = crowd_arrivals(0, seconds)
        types, messages = as_messages(with_busy_bus(arrivals) if given else arrivals, load_parameters(None, given))
        with _running(types, *(f"--set={setting}" for setting in given)) as (player, (fusion, *_)):
            cpu = _cpu_seconds([fusion])
            usable = sum(decode_forecast(delivery.data).status == Status.OK for delivery in player.play(messages))
            share = 100 * (_cpu_seconds([fusion]) - cpu) / seconds
        yield {"Ego motion": source, "OK forecasts": usable, "Fusion's CPU, % of a core": share}


def soak(minutes: float) -> Iterator[Row]:
    """The noisy demo drive over and over, with its stamps running on, as fast as the nodes answer."""
    drive = demo_drive()
    types, messages = as_messages(sense(drive, NOISY))
    lap_ns, newest = len(drive.t) * FRAME_NS, messages[0][0]
    laps = max(round(minutes * 60 * SECOND / lap_ns), 1)
    with _running(types, "--set=live.stage_deadline=10", clock=True) as (player, processes):
        for lap in range(laps):
            for message in messages if lap == 0 else messages[1:]:  # the mounting comes once
                time, topic, data = _later(message, lap * lap_ns)
                while newest < time - FRAMES_IN_FLIGHT * FRAME_NS:
                    newest = _next_stamp(player, newest)
                player.publish((time, topic, data))
            if lap == 0 or (lap + 1) % max(laps // SOAK_SAMPLES, 1) == 0:
                yield {"Minutes of input": (lap + 1) * lap_ns / SECOND / 60, **_memory(processes)}


def _later(message: Record, shift: int) -> Record:
    time, topic, data = message
    return (time + shift, topic, data[:4] + cdr.time(time + shift) + data[12:]) if shift else message


def _next_stamp(player: Player, known: int) -> int:
    give_up = steady_time() + round(PATIENCE * SECOND)
    while steady_time() < give_up:
        if (newest := max([known, *(_stamp(delivery.data) for delivery in player.inbox.take(give_up)[0])])) > known:
            return newest
    raise RuntimeError("the nodes have stopped answering")
