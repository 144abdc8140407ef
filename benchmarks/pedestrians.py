"""CPU time of pedestrian paths as a crowd grows: python -m benchmarks.pedestrians."""

import time

import numpy as np

from drive_logs.scripted import crowd
from drive_logs.sensors import sense
from roadcast_core.parameters import Parameters
from scene_fusion.fusion import track
from trajectory_prediction.pedestrians.predictor import PedestrianPredictor

ROAD_USERS = (16, 64, 128, 256)


def main() -> None:
    predictor = PedestrianPredictor(Parameters())
    for count in ROAD_USERS:
        costs = []
        for scene in list(track(sense(crowd(count, 6))))[50:]:
            rows = np.flatnonzero(scene.users.is_vulnerable)
            start = time.process_time()
            predictor.predict(scene, rows)
            costs.append(1000 * (time.process_time() - start))
        print(f"{len(rows)} people: median {np.median(costs):.2f} ms, p99 {np.percentile(costs, 99):.2f} ms")


if __name__ == "__main__":
    main()
