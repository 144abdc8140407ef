"""What a track is, apart from where: its kind, size and heading."""

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.geometry import direction, norm, wrap
from roadcast_core.scene import VEHICLE_SPEED, Kind
from scene_fusion import kinds
from scene_fusion.observations import Observations
from scene_fusion.tracks import RADAR, Tracks

VOTE_MEMORY = 0.95
SIZE_GAIN = 0.1
BOX_HEADING_GAIN = 0.5
MAX_MOTION_GAIN = 0.5
MAX_FACING = 6.0  # votes
MOTION_VOTES = 3.0  # a frame; more than the boxes can cast, as detectors flip
REVERSING_SPEED = 1.5  # m/s; a box that goes backwards faster than this points the wrong way
FULL_TRUST_SPEED = {"walker": 1.0, "unboxed": 5.0, "boxed": 20.0}  # m/s at which motion alone would set the heading


def take_in(tracks: Tracks, rows: Ints, seen: Observations, slot: int) -> None:
    """Row i of `seen` is a measurement of track `rows[i]`."""
    if seen.kind.any():
        votes = tracks.kind_votes[rows] * VOTE_MEMORY
        votes[np.arange(len(rows)), seen.kind] += (seen.score + 0.01) * (seen.kind != Kind.UNKNOWN)
        tracks.kind_votes[rows] = votes
        tracks.kind[rows] = votes.argmax(1)

    # A radar's idea of size and height counts only where nothing better looks.
    trusted = tracks.hits[rows, RADAR + 1 :].sum(1) == 0 if slot == RADAR else np.ones(len(rows), bool)
    gain = np.maximum(1 / (tracks.hits[rows, slot] + 1), SIZE_GAIN) * trusted
    tracks.z[rows] += gain * (seen.z - tracks.z[rows])
    given = seen.size > 0
    size = tracks.size[rows]
    tracks.size[rows] = size + (seen.size - size) * given * np.where(tracks.sized[rows], gain, 1)[:, None]
    tracks.sized[rows] |= given[:, 0]

    boxed = ~np.isnan(seen.heading) & ~kinds.IS_WALKER[tracks.kind[rows]]  # a person's box may point anywhere
    if boxed.any():
        rows, turn = rows[boxed], wrap(seen.heading[boxed] - tracks.heading[rows[boxed]])
        tracks.heading[rows] += np.where(tracks.boxed[rows], BOX_HEADING_GAIN, 1) * wrap(2 * turn) / 2
        tracks.facing[rows] += np.where(np.abs(turn) < np.pi / 2, 1, -1)
        tracks.boxed[rows] = True


def follow_motion(tracks: Tracks) -> None:
    """Once a frame: turn headings towards the velocity, as far as it is sure."""
    velocity, sigma = tracks.state[:, 2:4], tracks.speed_sigma
    speed, walker = norm(velocity), kinds.IS_WALKER[tracks.kind]
    np.maximum(tracks.top_speed, speed - 3 * sigma, out=tracks.top_speed)

    sure_speed = np.maximum(speed - np.where(walker, 1, 2) * sigma, 0)
    boxed = tracks.boxed & ~walker
    trust = FULL_TRUST_SPEED
    gain = np.minimum(
        sure_speed / np.where(walker, trust["walker"], np.where(boxed, trust["boxed"], trust["unboxed"])),
        MAX_MOTION_GAIN,
    )
    turn = wrap(direction(velocity) - tracks.heading)
    as_axis = ~walker  # a vehicle may reverse, so motion gives its axis and the votes its front
    heading = tracks.heading + gain * np.where(as_axis, wrap(2 * turn) / 2, turn)
    facing = tracks.facing + MOTION_VOTES * np.sign(np.cos(turn)) * (as_axis & (sure_speed > REVERSING_SPEED))
    tracks.heading[:] = wrap(heading + np.pi * (facing < 0))
    tracks.facing[:] = np.minimum(np.abs(facing), MAX_FACING)

    if not tracks.sized.all():
        kind = np.where((tracks.kind == Kind.UNKNOWN) & (tracks.top_speed > VEHICLE_SPEED), Kind.CAR, tracks.kind)
        tracks.size[~tracks.sized] = kinds.SIZE[kind[~tracks.sized]]
