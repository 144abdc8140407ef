"""Judges one run against the truth."""

from dataclasses import dataclass

import numpy as np

from drive_analysis.hindsight.events import HARD_BRAKING, episodes
from drive_analysis.simulation.scenario import AFTERMATH, EGO, Scenario
from drive_logs.drive import Drive
from roadcast_core.arrays import Floats, Mask
from roadcast_core.scene import Kind
from roadcast_core.timebase import FRAME

BRAKING = 1.5  # m/s^2; more than lifting off the accelerator gives
SAFE_TIME_GAP, SAFE_GAP = 1.0, 2.0  # s and m, added
SIDE_ROOM, PERSON_SIDE_ROOM = 0.3, 1.0  # m
MOVING = 0.5  # m/s; a slower ego hits nobody


@dataclass(frozen=True, eq=False)
class Trace:
    """The ego in each frame of a run."""

    x: Floats
    speed: Floats
    acceleration: Floats
    command: Floats


@dataclass(frozen=True)
class Outcome:
    collision: bool
    time_to_collision: float  # the least; 0 at a collision, infinite if it never closed on anyone
    peak_braking: float
    hard_brakes: int
    needless_brakes: int
    seconds: float
    metres: float


def _layout(drive: Drive, frames: slice, x: Floats) -> tuple[Floats, Floats, Mask]:
    """T x M: the gap ahead of the ego at `x`, the room beside it, and who is at least partly ahead of its middle."""
    position, heading = drive.position[frames], drive.heading[frames]
    cos, sin, (length, width) = np.abs(np.cos(heading)), np.abs(np.sin(heading)), drive.size.T
    depth, breadth = length * cos + width * sin, length * sin + width * cos
    gap = position[..., 0] - depth / 2 - x[:, None] - EGO.front
    return gap, np.abs(position[..., 1]) - (breadth + EGO.width) / 2, gap + depth > -(EGO.front + EGO.rear) / 2


def collides(drive: Drive, frame: int, x: float, speed: float) -> bool:
    """With the front half of a moving ego. Nobody else reacts, so what runs into its rear says nothing of it."""
    gap, room, ahead = _layout(drive, slice(frame, frame + 1), np.array([x]))
    return speed > MOVING and bool((ahead & (gap < 0) & (room < 0)).any())


def is_needless(drive: Drive, frame: int, x: float, speed: float) -> bool:
    """Whether holding its speed from here would have kept the ego at a safe distance from everyone."""
    count = round(AFTERMATH / FRAME)
    gap, room, ahead = _layout(drive, slice(frame, frame + count), x + speed * FRAME * np.arange(count))
    side_room = np.where(drive.kind == Kind.PEDESTRIAN, PERSON_SIDE_ROOM, SIDE_ROOM)
    return not (ahead & (room < side_room) & (gap < SAFE_GAP + SAFE_TIME_GAP * speed)).any()


def judge(scenario: Scenario, trace: Trace) -> Outcome:
    drive, count = scenario.drive, len(trace.x)
    collision = collides(drive, count - 1, float(trace.x[-1]), float(trace.speed[-1]))
    gap, room, ahead = _layout(drive, slice(count), trace.x)
    closing = trace.speed[:, None] - np.gradient(drive.position[..., 0], FRAME, axis=0)[:count]
    converging = ahead & (room < 0) & (closing > 0) & (gap > 0)
    t, braking = drive.t[:count], -trace.acceleration
    starts = [run[0] for run in episodes(t, braking > BRAKING)]
    return Outcome(
        collision=collision,
        time_to_collision=0.0 if collision else float((gap[converging] / closing[converging]).min(initial=np.inf)),
        peak_braking=max(float(braking.max()), 0.0),
        hard_brakes=len(episodes(t, braking > HARD_BRAKING)),
        needless_brakes=sum(is_needless(drive, i, trace.x[i], trace.speed[i]) for i in starts),
        seconds=count * FRAME,
        metres=float(trace.x[-1]),
    )
