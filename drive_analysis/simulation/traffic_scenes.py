"""Ordinary motorway traffic from SUMO, in which the ego takes the place of a car that kept its lane."""

from dataclasses import replace

import numpy as np

from drive_analysis.simulation.scenario import AFTERMATH, EGO, Actor, Scenario, instants, staged
from drive_logs.sumo.scenarios import motorway
from drive_logs.traffic import Traffic
from roadcast_core.arrays import Ints
from roadcast_core.scene import Kind

DURATION = 16.0  # s
LANE_KEEPING = 0.8  # m from the middle of the lane
IN_LANE = 2.2  # m from the middle of the lane, inside which a follower would run into the ego


def _keepers(seed: int) -> tuple[Traffic, Ints]:
    traffic = motorway(seed, DURATION + AFTERMATH + 1)
    lines = np.sort([line[0, 1] for line in traffic.lane_lines])
    centres = (lines[2:] + lines[1:-1]) / 2  # all but the lane that ends
    keeps = (np.abs(traffic.position[..., 1, None] - centres) < LANE_KEEPING).all(0).any(-1)
    return traffic, np.flatnonzero(keeps & (traffic.kind == Kind.CAR))


def ordinary_traffic(number: int, rng: np.random.Generator) -> Scenario:
    """The traffic cannot react to the ego, so those who would follow it in its lane are left out."""
    keepers: Ints = np.zeros(0, int)
    while not len(keepers):
        traffic, keepers = _keepers(int(rng.integers(2**31)))
    drive, _ = traffic.ridden(int(rng.choice(keepers)))
    lines = np.sort([line[0, 1] for line in drive.lane_lines])
    left = np.searchsorted(lines, drive.ego[0, 1])
    origin = np.array([drive.ego[0, 0], (lines[left - 1] + lines[left]) / 2])
    t = instants(DURATION)
    position = drive.position_at(t) - origin
    ego_x = drive.ego_at(t)[:, :1] - origin[0]
    follows = ((np.abs(position[..., 1]) < IN_LANE) & (position[..., 0] < ego_x + EGO.front)).any(0)
    actors = [Actor(Kind(drive.kind[j]), tuple(drive.size[j]), position[:, j]) for j in np.flatnonzero(~follows)]
    speeds = np.gradient(ego_x[:, 0], t)
    return replace(staged(drive.name, float(speeds[0]), actors, lines - origin[1]), set_speed=float(speeds.max()))
