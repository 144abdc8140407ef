"""The network's inputs: each person's past and a bounded number of neighbours, relative to where they are now."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import from_frame, norm, pairs
from roadcast_core.scene import Kind, Scene
from roadcast_core.timebase import HISTORY_SAMPLES, PATH_TIMES

MODEL_NAME = "pedestrians"
TRAITS = ("is_cyclist", "age", "position_sigma", "velocity_sigma")
FEATURES = ("track", "velocity", *TRAITS, "neighbour_tracks", "neighbour_kinds")

NOBODY, PERSON, VEHICLE = 0, 1, 2
NEAREST_PEOPLE, PEOPLE_RANGE = 8, 10.0  # count, m
NEAREST_VEHICLES, VEHICLE_RANGE = 2, 15.0
LOOK_AHEAD = 1.0  # s: nearness is judged then, so someone running towards us outranks someone walking away
NEIGHBOUR_FRAMES = np.array([2, 17, 32, 47])  # of a neighbour's history, evenly spaced
CONFLICT_MARGIN = 2.0  # m beside the ego's body


@dataclass(frozen=True, eq=False)
class Inputs(Table):
    """For N people with K neighbours each. Positions are relative to the person's; the axes may point anywhere."""

    track: Floats  # N x frames x 2
    velocity: Floats  # N x 2, the tracker's
    traits: Floats  # N x TRAITS
    neighbour_tracks: Floats  # N x K x 4 x 2
    neighbour_kinds: Floats  # N x K: NOBODY, PERSON or VEHICLE

    @staticmethod
    def standing(count: int) -> "Inputs":
        """People who stand alone: an example of the shapes."""
        slots = NEAREST_PEOPLE + NEAREST_VEHICLES
        shapes = (HISTORY_SAMPLES, 2), (2,), (len(TRAITS),), (slots, len(NEIGHBOUR_FRAMES), 2), (slots,)
        return Inputs(*(np.zeros((count, *shape), np.float32) for shape in shapes))


def scene_inputs(scene: Scene, rows: Ints) -> Inputs:
    users, ego = scene.users, scene.ego
    centre = pairs((ego.front - ego.rear) / 2, 0.0)
    ego_track = from_frame(centre, ego.poses[NEIGHBOUR_FRAMES])
    tracks = np.concatenate([users.positions[:, NEIGHBOUR_FRAMES], ego_track[None]])
    velocities = np.concatenate([users.velocity, [[ego.speed, ego.lateral_speed]]])
    kinds = np.append(PERSON * users.is_vulnerable + VEHICLE * users.is_vehicle, VEHICLE)
    neighbours = nearest(tracks[:, -1] + LOOK_AHEAD * velocities, kinds, rows)
    # In recordings everybody gives way in the end. A planner must not count on it, so those in our way do not see us.
    neighbours[(neighbours == len(users)) & _in_our_way(scene, rows)[:, None]] = -1
    traits = [
        users.kind[rows] == Kind.BICYCLE,
        users.samples[rows] / HISTORY_SAMPLES,
        norm(users.position_sigma[rows]),
        norm(users.velocity_sigma[rows]),
    ]
    return relative_inputs(users.positions[rows], users.velocity[rows], np.stack(traits, 1), tracks, kinds, neighbours)


def nearest(positions: Floats, kinds: Ints, rows: Ints) -> Ints:
    """For each of `rows`, the rows of the nearest people and then vehicles; -1 where there are too few."""
    found = []
    for kind, count, reach in ((PERSON, NEAREST_PEOPLE, PEOPLE_RANGE), (VEHICLE, NEAREST_VEHICLES, VEHICLE_RANGE)):
        candidates = np.flatnonzero(kinds == kind)
        _, index = KDTree(positions[candidates]).query(positions[rows], count + 1, distance_upper_bound=reach)
        near = np.append(candidates, -1)[index]
        others_first = np.argsort(near == rows[:, None], axis=1, kind="stable")
        found.append(np.take_along_axis(near, others_first[:, :count], 1))
    return np.concatenate(found, 1)


def relative_inputs(
    track: Floats, velocity: Floats, traits: Floats, other_tracks: Floats, other_kinds: Ints, neighbours: Ints
) -> Inputs:
    """`neighbours` indexes the others, as `nearest` gives it."""
    now, present = track[:, -1:], neighbours >= 0
    around = (other_tracks[neighbours] - now[:, None]) * present[..., None, None]
    columns = track - now, velocity, traits, around, other_kinds[neighbours] * present
    return Inputs(*(column.astype(np.float32) for column in columns))


def _in_our_way(scene: Scene, rows: Ints) -> Mask:
    """Who would come near the ego if both went on as they are."""
    users, ego = scene.users, scene.ego
    gaps = users.position[rows, None] + users.velocity[rows, None] * PATH_TIMES[:, None] - ego.plan
    start, change = gaps[:, :-1], np.diff(gaps, axis=1)
    share = np.clip(-(start * change).sum(-1) / np.maximum((change * change).sum(-1), 1e-9), 0, 1)
    closest = norm(start + share[..., None] * change).min(1)
    near: Mask = closest < np.hypot(max(ego.front, ego.rear), ego.width / 2) + CONFLICT_MARGIN
    return near
