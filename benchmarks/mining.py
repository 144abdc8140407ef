"""Throughput of `roadcast mine` with one worker and with two, start-up included: `python -m benchmarks.mining`."""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scenes import crowd_arrivals
from roadcast_runtime.bag_inputs import write_arrivals

ROAD_USERS = 16


def seconds_to_mine(bags: Path, output: Path, workers: int) -> tuple[float, float]:
    """(wall, CPU)."""
    command = [sys.executable, "-m", "roadcast_cli", "mine", str(bags), f"--output={output}", f"--workers={workers}"]
    wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main(count: int, seconds: float) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        first = write_arrivals(folder / "bags/car0.mcap", crowd_arrivals(ROAD_USERS, seconds))
        for number in range(1, count):
            shutil.copy(first, first.with_stem(f"car{number}"))
        costs = {workers: seconds_to_mine(first.parent, folder / f"mined{workers}", workers) for workers in (1, 2)}
    print("| Workers | Wall, s | CPU, s | Driving seconds a second | Against one worker |\n|---|---|---|---|---|")
    for workers, (wall, cpu) in costs.items():
        print(f"| {workers} | {wall:.1f} | {cpu:.1f} | {count * seconds / wall:.1f} | {costs[1][0] / wall:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bags", type=int, default=12)
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    main(options.bags, options.seconds)
