"""Generated drives whose right answer is known, for tests, benchmarks and the demo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats
from roadcast_core.geometry import direction, from_arc, norm, pairs
from roadcast_core.scene import Kind

LANE_WIDTH = 3.6
SIZES = {
    Kind.CAR: (4.5, 1.8),
    Kind.TRUCK: (10.0, 2.5),
    Kind.BUS: (12.0, 2.5),
    Kind.MOTORCYCLE: (2.1, 0.8),
    Kind.BICYCLE: (1.8, 0.6),
    Kind.PEDESTRIAN: (0.6, 0.6),
    Kind.UNKNOWN: (0.5, 0.5),
}


@dataclass(frozen=True)
class Mover:
    kind: Kind
    path: Callable[[Floats], Floats]  # times -> centres; NaN while absent


def smooth_step(t: Floats, start: float, duration: float) -> Floats:
    """From 0 to 1 with the least jerk."""
    share = np.clip((t - start) / duration, 0, 1)
    step: Floats = share**3 * (10 + share * (6 * share - 15))
    return step


def steady(kind: Kind, x: float, y: float, vx: float, vy: float = 0.0) -> Mover:
    return Mover(kind, lambda t: pairs(x + vx * t, y + vy * t))


def changes_lane(
    x: float, y: float, vx: float, to: float, start: float, duration: float, kind: Kind = Kind.CAR
) -> Mover:
    return Mover(kind, lambda t: pairs(x + vx * t, y + (to - y) * smooth_step(t, start, duration)))


def brakes(x: float, y: float, vx: float, start: float, deceleration: float, kind: Kind = Kind.CAR) -> Mover:
    """To a standstill."""

    def path(t: Floats) -> Floats:
        braking = np.clip(t - start, 0, vx / deceleration)
        return pairs(x + vx * (np.minimum(t, start) + braking) - deceleration * braking**2 / 2, y)

    return Mover(kind, path)


def straight_road(
    duration: float, ego: float | Mover, movers: Sequence[Mover], rate: float = 25.0, lane_width: float = LANE_WIDTH
) -> Drive:
    """Three lanes along x. `ego` is base_link's speed in the middle one, or its path."""
    t = np.arange(round(duration * rate)) / rate
    own = ego.path(t) if isinstance(ego, Mover) else pairs(ego * t, 0.0)
    position = np.array([mover.path(t) for mover in movers]).reshape(-1, len(t), 2).swapaxes(0, 1)
    kind = np.array([mover.kind for mover in movers], np.uint8)
    size = np.array([SIZES[mover.kind] for mover in movers]).reshape(-1, 2)
    x = np.arange(own[:, 0].min() - 20, own[:, 0].max() + 120, 2.0)
    lines = tuple(pairs(x, lane_width * offset) for offset in (-1.5, -0.5, 0.5, 1.5))
    own_heading = _headings(t, own)
    own_heading -= np.pi * np.round(own_heading / np.pi)  # a reversing ego still faces along the road
    return Drive("scripted", t, np.c_[own, own_heading], position, _headings(t, position), kind, size, lines)


def on_a_bend(drive: Drive, radius: float) -> Drive:
    """A straight road's drive with the road bent to the left, or to the right by a negative radius."""

    def bent(xy: Floats) -> Floats:
        return from_arc(xy[..., 0], xy[..., 1], 1 / radius)

    return replace(
        drive,
        ego=np.c_[bent(drive.ego[:, :2]), drive.ego[:, 2] + drive.ego[:, 0] / radius],
        position=bent(drive.position),
        heading=drive.heading + drive.position[..., 0] / radius,
        lane_lines=tuple(bent(line) for line in drive.lane_lines),
    )


def cut_in(side: int = 1, speed: float = 20.0) -> Drive:
    """Road user 0 crosses into our lane at 7 s, from the left for side 1; 1 keeps the other lane; 2 leads."""
    movers = [
        changes_lane(25, side * LANE_WIDTH, speed - 0.4, 0, 4.5, 5),
        steady(Kind.CAR, 14, -side * LANE_WIDTH, speed + 0.4),
        steady(Kind.CAR, 65, 0, speed),
    ]
    return straight_road(11, speed, movers)


def crowd(count: int, duration: float) -> Drive:
    """A creeping queue of up to 30 cars in three lanes, and people on both pavements, all staying in view."""
    speed, cars = 2.0, min(count // 2, 30)
    places = [(x, lane * LANE_WIDTH) for x in np.arange(-16, 79, 9.0) for lane in (1, -1, 0) if lane or abs(x - 1) > 6]
    places = sorted(places, key=lambda place: abs(place[0]))[:cars]
    places += [(4 + 2.9 * (k // 2 % 25), (8.5 + 1.8 * (k // 50)) * (-1) ** k) for k in range(count - cars)]
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, count)

    def swaying(kind: Kind, x: float, y: float, phase: float) -> Mover:
        return Mover(
            kind, lambda t: pairs(x + speed * t + 0.4 * np.sin(t / 2 + phase), y + 0.1 * np.cos(t / 3 + phase))
        )

    kinds = [Kind.CAR] * cars + [Kind.PEDESTRIAN] * (count - cars)
    movers = [swaying(kind, *place, phase) for kind, place, phase in zip(kinds, places, phases, strict=True)]
    return straight_road(duration, speed, movers)


def demo_drive() -> Drive:
    """30 s of town driving: a cut-in at 6 s, a pedestrian who crosses at 15 s, and a lead that brakes at 24 s."""
    fine = np.arange(0, 31, 0.01)

    def travelling(start: float, times: Sequence[float], speeds: Sequence[float]) -> Callable[[Floats], Floats]:
        distance = start + np.cumsum(np.interp(fine, times, speeds)) * 0.01
        return lambda t: np.interp(t, fine, distance)

    own = travelling(0, (0, 13.6, 15.6, 17, 21, 25.3, 27.3), (12, 12, 2, 2, 13, 13, 0))
    lead = travelling(21, (0, 8, 11, 15, 18, 24, 26), (11.6, 11.6, 13, 11.5, 6.5, 7, 0))
    movers = [
        Mover(Kind.CAR, lambda t: pairs(lead(t), LANE_WIDTH * (1 - smooth_step(t, 3.5, 5)))),
        steady(Kind.PEDESTRIAN, 187, -1.4 * 15.6, 0, 1.4),
        steady(Kind.TRUCK, 32, -LANE_WIDTH, 13),
        steady(Kind.CAR, -12, LANE_WIDTH, 14.5),
        steady(Kind.CAR, 6, -LANE_WIDTH, 13),
        steady(Kind.BICYCLE, 70, -6.6, 4.5),
        *(
            steady(Kind.PEDESTRIAN, x, y, vx)
            for x, y, vx in ((60, 8, 1.3), (61, 8.8, 1.3), (130, -8.5, -1.2), (240, 8, -1.4))
        ),
    ]
    return replace(straight_road(30, Mover(Kind.CAR, lambda t: pairs(own(t), 0.0)), movers), name="demo")


def _headings(t: Floats, position: Floats) -> Floats:
    """Along the motion, and along x for whoever stands."""
    velocity = np.nan_to_num(np.gradient(position, t, axis=0))
    return np.where(norm(velocity) > 0.05, direction(velocity), 0)
