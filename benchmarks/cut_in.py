"""CPU time of the cut-in stage on a frame with 20 neighbours among 64 road users: python -m benchmarks.cut_in."""

import time

import numpy as np

from benchmarks.scenes import crowd_scenes
from cutin_prediction.predictor import CutInPredictor
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.cut_in import CutInParameters

BUDGET = 2.5  # ms


def main() -> None:
    scenes = crowd_scenes(64, 14)
    neighbours = np.median([np.count_nonzero(scene.neighbour_side) for scene in scenes])
    print(f"{len(scenes)} frames with {neighbours:.0f} neighbours; the stage's budget is {BUDGET} ms")
    for settings in (CutInParameters(), CutInParameters(method="paper")):
        predictor, costs = CutInPredictor(Parameters(cut_in=settings)), []
        for scene in scenes:
            start = time.process_time()
            predictor.step(scene)
            costs.append(1000 * (time.process_time() - start))
        print(f"{settings.method}: median {np.median(costs):.2f} ms, p99 {np.percentile(costs, 99):.2f} ms")


if __name__ == "__main__":
    main()
