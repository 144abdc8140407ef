"""Wall time of the stages after fusion under each execution provider: python -m benchmarks.providers PROVIDER..."""

import argparse
import time
from collections.abc import Sequence

import numpy as np

from benchmarks.scenes import crowd_scenes
from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Forecast
from roadcast_core.scene import Scene
from roadcast_runtime.pipeline import Pipeline

CPU = "CPUExecutionProvider"
SIZES = (16, 64, 256)
SECONDS = 20


def timed(scenes: Sequence[Scene], provider: str) -> tuple[list[float], list[Forecast]]:
    pipeline, costs, forecasts = Pipeline(Parameters(execution_providers=(provider,))), [], []
    for scene in scenes:
        start = time.perf_counter()
        forecasts.append(pipeline.step(scene))
        costs.append(1000 * (time.perf_counter() - start))
    return costs, forecasts


def path_gaps(first: Sequence[Forecast], second: Sequence[Forecast]) -> Floats:
    """For each road user in each frame, how far apart the two likeliest paths end."""
    ends = [np.concatenate([one.trajectories.paths.points[:, 0, -1] for one in run]) for run in (first, second)]
    return norm(ends[0] - ends[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("providers", nargs="+", help=f"to compare with {CPU}")
    providers = parser.parse_args().providers
    print("| Road users | Provider | p50, ms | p99, ms | Max, ms | Paths end apart by (p99), m |")
    for users in SIZES:
        scenes = crowd_scenes(users, SECONDS, skip=0)
        runs = {provider: timed(scenes, provider) for provider in (CPU, *providers)}
        for provider, (costs, forecasts) in runs.items():
            times = " | ".join(f"{cost:.1f}" for cost in np.percentile(costs, [50, 99, 100]))
            print(f"| {users} | {provider} | {times} | {np.percentile(path_gaps(runs[CPU][1], forecasts), 99):.3f} |")


if __name__ == "__main__":
    main()
