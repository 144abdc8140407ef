"""CPU time of vehicle paths, with camera lanes and at a mapped junction: python -m benchmarks.trajectories."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.scenes import crowd_scenes
from drive_logs.sensors import SensorSetup, sense
from drive_logs.sumo.scenarios import junction
from roadcast_core.geometry import norm
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from scene_fusion.fusion import track
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.maps.lanelets import Lanelet
from trajectory_prediction.vehicles.predictor import VehiclePredictor

VEHICLES = 30
CITY_BLOCKS = 20  # junctions along each side of the large map
BLOCK = 400.0  # m


def report(name: str, scenes: Sequence[Scene], lane_map: LaneMap | None, budget: float) -> None:
    predictor, costs, counts = VehiclePredictor(Parameters(), lane_map), [], []
    for scene in scenes:
        rows = np.flatnonzero(scene.users.is_vehicle)
        rows = np.sort(rows[norm(scene.users.position[rows]).argsort()[:VEHICLES]])
        start = time.process_time()
        predictor.predict(scene, rows)
        costs.append(1000 * (time.process_time() - start))
        counts.append(len(rows))
    print(
        f"{name}, {np.mean(counts):.0f} vehicles: median {np.median(costs):.2f} ms, "
        f"p99 {np.percentile(costs, 99):.2f} ms, worst {max(costs):.1f} ms (budget {budget:g} ms)"
    )


def city_of(lanelets: Sequence[Lanelet]) -> list[Lanelet]:
    """The junction repeated on a grid."""

    def moved(lanelet: Lanelet, block: int) -> Lanelet:
        first = block * len(lanelets)
        left, right = (None if other is None else other + first for other in (lanelet.left, lanelet.right))
        centre = lanelet.centre + BLOCK * np.array(divmod(block, CITY_BLOCKS))
        successors = tuple(later + first for later in lanelet.successors)
        return replace(lanelet, id=lanelet.id + first, centre=centre, successors=successors, left=left, right=right)

    return [moved(lanelet, block) for block in range(CITY_BLOCKS**2) for lanelet in lanelets]


def main() -> None:
    report("Camera lanes", crowd_scenes(64, 14), None, 2)
    traffic = junction("five-way", 1, 30)
    drive, _ = traffic.watched(np.array([30.0, -30.0, 0.0]))
    scenes = list(track(sense(drive, SensorSetup(localised=True, view=(-130, 130, 130)))))[-300:]
    report("A five-way junction", scenes, LaneMap(traffic.lanelets), 10)
    start = time.process_time()
    city = LaneMap(city_of(traffic.lanelets))
    print(f"Indexing {len(city.points) / 1000:.0f} km of lanes: {time.process_time() - start:.1f} s")
    report("The same junction in that city", scenes, city, 10)


if __name__ == "__main__":
    main()
