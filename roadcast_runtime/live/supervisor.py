"""Starts the nodes, each in its own process, where launch_ros is absent."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib.util import find_spec
from types import TracebackType

from roadcast_core.errors import RoadcastError
from roadcast_runtime.live.main import CANNOT_START, STAGES

RESPAWN_DELAY = 0.2  # s
STOP_TIMEOUT = 5.0  # s
PRIVATE_DOMAINS = range(32, 101)  # above the ids that people pick, and below those whose ports Linux hands out


def has_ros() -> bool:
    return bool(find_spec("rclpy") and find_spec("roadcast"))


def require_ros() -> None:
    if not has_ros():
        raise RoadcastError("The live nodes need ROS 2 and roadcast's colcon workspace to be sourced; replay does not.")


def isolate() -> None:
    """Keeps this process and its children on loopback and in a DDS domain of their own, away from any real vehicle."""
    os.environ["ROS_DOMAIN_ID"] = str(random.SystemRandom().choice(PRIVATE_DOMAINS))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(variable, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


class Supervisor:
    """A context in which the nodes run. `arguments` go to each of them."""

    def __init__(self, arguments: Sequence[str] = (), nodes: Sequence[str] = STAGES) -> None:
        self._arguments, self._nodes = list(arguments), nodes
        self._ended: dict[str, float] = {}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        for name in self._nodes:
            self._start(name)
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def tend(self) -> None:
        """Respawns the nodes that have died. Call it often."""
        for name, process in self.processes.items():
            if process.poll() is None:
                continue
            if process.returncode == CANNOT_START:
                raise RoadcastError(f"The {name} node cannot start, for the reason above.")
            if time.monotonic() - self._ended.setdefault(name, time.monotonic()) >= RESPAWN_DELAY:
                print(f"roadcast: the {name} node ended with code {process.returncode}; respawning.", file=sys.stderr)
                del self._ended[name]
                self._start(name)

    def _start(self, name: str) -> None:
        command = [sys.executable, "-m", "roadcast_runtime.live.main", name, *self._arguments]
        self.processes[name] = subprocess.Popen(command)
