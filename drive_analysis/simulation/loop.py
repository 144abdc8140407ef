"""One run: sensors, fusion, a predictor, the example planner and the vehicle, 25 times a simulated second."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from drive_analysis.simulation.outcome import Trace, collides
from drive_analysis.simulation.predictors import Predictor
from drive_analysis.simulation.scenario import EGO, Scenario
from drive_logs import sensors
from drive_logs.drive import Drive
from planner_feed.example_planner import ExamplePlanner, Settings
from roadcast_core.arrays import Floats, Mask
from roadcast_core.codecs.forecast import published
from roadcast_core.measurements import BASE_LINK, Arrival, Plan, Twist
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind
from roadcast_core.timebase import FRAME, PATH_TIMES, SECOND
from scene_fusion.fusion import Fusion

SENSORS = replace(sensors.NOISY, lane_noise=1.0)
VIEW = (-20.0, 120.0)  # m along x
SLOW_SENSOR_FRAMES = 2  # the radar and the lane lines come at 12.5 Hz, and the camera's boxes at 25 Hz
ENGAGED_AT = 1.0  # s; until then the ego holds its speed, as every track is new at once only in a simulation
BRAKE_LAG = 0.2  # s, the time constant with which the vehicle follows a command
PLAN_OFFSETS = np.round(PATH_TIMES * SECOND).astype(np.int64)

_epochs = count()  # a new epoch makes a predictor forget the last run, so that its models are loaded only once


@dataclass
class Vehicle:
    speed: float
    x: float = 0.0
    acceleration: float = 0.0

    def advance(self, command: float) -> None:
        self.acceleration += (command - self.acceleration) * FRAME / BRAKE_LAG
        self.acceleration = max(self.acceleration, -self.speed / FRAME)
        self.x += (self.speed + self.acceleration * FRAME / 2) * FRAME
        self.speed += self.acceleration * FRAME


def drive_through(
    scenario: Scenario, predictor: Predictor, settings: Settings, parameters: Parameters, rng: np.random.Generator
) -> Trace:
    """Ends early at a collision."""
    drive, ego, epoch = scenario.drive, Vehicle(scenario.speed), next(_epochs)
    planner = ExamplePlanner(replace(settings, set_speed=scenario.set_speed))
    fusion, command, rows = Fusion(parameters), 0.0, []
    velocity = (drive.position - drive.position_at(drive.t - sensors.RADAR_SPEED_SPAN)) / sensors.RADAR_SPEED_SPAN
    fusion.push(sensors.radar_mounting(int(drive.stamps[0])))
    for frame in range(scenario.frames):
        rows.append((ego.x, ego.speed, ego.acceleration, command))
        if collides(drive, frame, ego.x, ego.speed):
            break
        ego_then = replace(ego)
        ego.advance(command)  # what is decided now takes effect a frame later
        scenes = [s for arrival in _sensed(drive, frame, ego_then, velocity[frame], rng) for s in fusion.push(arrival)]
        for scene in scenes:
            forecast = predictor(replace(scene, epoch=epoch))
            if drive.t[frame] < ENGAGED_AT:
                continue
            decided = planner.step(published(forecast))
            command = decided.acceleration
            if len(decided.plan):
                plan = Plan(scene.stamp, BASE_LINK, scene.stamp + PLAN_OFFSETS, decided.plan)
                fusion.push(Arrival(int(drive.stamps[frame]), "plan", plan))
    return Trace(*np.array(rows).T)


def _sensed(drive: Drive, frame: int, ego: Vehicle, velocity: Floats, rng: np.random.Generator) -> Iterator[Arrival]:
    stamp, position = int(drive.stamps[frame]), drive.position[frame] - (ego.x, 0)
    seen = (position[:, 0] > VIEW[0]) & (position[:, 0] < VIEW[1]) & ~hidden(position, drive)
    yield Arrival(stamp, "twist", Twist(stamp, BASE_LINK, ego.speed, 0.0, 0.0))
    if frame % SLOW_SENSOR_FRAMES == 0:
        lines = sensors.lane_lines(stamp, drive.lane_lines, np.array([ego.x, 0, 0]), SENSORS, rng)
        yield Arrival(stamp, "lanes", lines)
        rows = np.flatnonzero(seen & (drive.kind != Kind.PEDESTRIAN) & ~np.isnan(velocity[:, 0]))
        echoes = rows, position[rows], velocity[rows] - (ego.speed, 0), drive.size[rows]
        yield Arrival(stamp, "radar", sensors.radar_tracks(stamp, *echoes, SENSORS, rng))
    boxes = drive.kind[seen], position[seen], drive.heading[frame, seen], drive.size[seen]
    yield Arrival(stamp, "camera", sensors.camera_boxes(stamp, *boxes, SENSORS, rng))


def hidden(position: Floats, drive: Drive) -> Mask:
    """Pedestrians whom a vehicle, taken to stand along x, screens from the ego's front."""
    person: Mask = drive.kind == Kind.PEDESTRIAN
    if not person.any():
        return person
    sight = position[:, None] - (EGO.front, 0)
    centre, half = position[~person] - (EGO.front, 0), drive.size[~person] / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.sort([(centre - half) / sight, (centre + half) / sight], axis=0)
    screened: Mask = (np.maximum(shares[0].max(-1), 0) < np.minimum(shares[1].min(-1), 1)).any(1)
    return person & screened
