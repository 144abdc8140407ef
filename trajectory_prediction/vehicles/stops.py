"""Red lights, stop signs and crosswalks in use: where a vehicle should halt, and paths that do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import from_frame
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_TIMES
from trajectory_prediction.maps.lane_map import Stop
from trajectory_prediction.plane import as_points
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.profiles import PULL_OUT, Profiles

HARDEST_STOP = 4.5  # m/s^2; a vehicle that would need more is taken to go on
USUAL_STOP = 2.0  # m/s^2
OVERSHOOT = 2.0  # m past the line at which a slow vehicle still waits
SIGN_REACHED = 1.5  # m; a vehicle this near a stop sign has made its stop and may go on
CROSSWALK_RADIUS = 5.0  # m from where the lane crosses it, within which a person is using the crosswalk


def halt_distances(scene: Scene, movers: Movers, stops: Sequence[Sequence[Stop]], start: Floats) -> Floats:
    """For vehicles that are `start` along courses with these stops: how far each may go, if it can stop at all."""
    halt = np.full(len(stops), np.inf)
    if not any(stops):
        return halt
    red = set(scene.stop_signals.tolist())
    people = as_points(from_frame(scene.users.position[scene.users.is_vulnerable].astype(float), scene.map_pose[:3]))
    crosswalks = {stop.crosswalk for ahead in stops for stop in ahead if stop.crosswalk is not None}
    in_use = {place for place in crosswalks if (np.abs(people - place) < CROSSWALK_RADIUS).any()}
    fronts = (start + scene.users.size[movers.row, 0] / 2).tolist()
    needed = (movers.speed**2 / (2 * HARDEST_STOP)).tolist()
    for row, ahead in enumerate(stops):
        for stop in ahead:
            room = stop.distance - fronts[row]
            is_sign = stop.signal is None and stop.crosswalk is None
            applies = room > SIGN_REACHED if is_sign else stop.signal in red or stop.crosswalk in in_use
            if applies and room + OVERSHOOT >= needed[row]:
                halt[row] = min(halt[row], max(room, needed[row]))
    return halt


def halted(profiles: Profiles, speed: Floats, halt: Floats) -> Profiles:
    """Every speed mode stops in time but the fastest, which runs the line."""
    rows, routes = np.nonzero(np.isfinite(halt))
    if not len(rows):
        return profiles
    room, own = halt[rows, routes][:, None], profiles.along[rows, routes]
    # The furthest that it can be at each time: on at its speed, or at a crawl's end, and then braking evenly.
    cruise = np.maximum(speed[rows, None], np.sqrt(room * USUAL_STOP / 2)) + 1e-6
    braking = np.maximum(USUAL_STOP, cruise**2 / (2 * room + 1e-6))
    braked = np.clip(PATH_TIMES - (room / cruise - cruise / (2 * braking)), 0, None)
    moving = np.minimum(braked, cruise / braking)
    furthest = cruise * (PATH_TIMES - braked + moving) - braking * moving**2 / 2
    along = profiles.along.copy()
    along[rows, routes, :-1] = np.minimum(own[:, :-1], np.maximum(furthest, 0)[:, None])
    along[rows, routes, -1] = np.maximum(own[:, -1], np.maximum(speed[rows, None] * PATH_TIMES, PULL_OUT))
    return replace(profiles, along=along)
