"""Generated hard braking, which neither the recordings nor SUMO hold, so that the model believes it when it sees it."""

import numpy as np

from drive_logs.drive import Drive
from drive_logs.scripted import LANE_WIDTH, Mover, straight_road
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

DURATION, STEP = 11.0, 0.1  # s
LANES = (-3, -2, -1, 1, 2, 3)
ONSET = 0.5  # s in which the brakes reach their force
STOPPING_SHARE = 0.6  # the others ease off at a lower speed


def braking_drive(rng: np.random.Generator) -> Drive:
    """One vehicle in each of six lanes beside the ego, so that none has a leader to give it away."""
    t, speed = np.arange(0, DURATION, STEP), rng.uniform(5, 36)

    def braking(y: float, start: float, deceleration: float, lowest: float) -> Mover:
        force = deceleration * np.clip((t - start) / ONSET, 0, 1)
        speeds = np.maximum(speed - np.cumsum(force) * STEP, lowest)
        x = rng.uniform(20, 60) + np.cumsum(speeds) * STEP
        return Mover(Kind.CAR, lambda times: pairs(np.interp(times, t, x), y))

    ego = braking(0, 3.5, 3.0, 0.3 * speed)
    ego_start = ego.path(t[:1])[0]
    movers = [
        braking(
            lane * LANE_WIDTH + rng.normal(0, 0.3),
            rng.uniform(1.5, 4),
            rng.uniform(2, 8),
            0 if rng.random() < STOPPING_SHARE else speed * rng.uniform(0.2, 0.7),
        )
        for lane in LANES
    ]
    return straight_road(DURATION, Mover(Kind.CAR, lambda times: ego.path(times) - ego_start), movers, 1 / STEP)
