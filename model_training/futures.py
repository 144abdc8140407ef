"""Where tracked road users went next, by hindsight from a stream of scenes: the labels of a user's own bags."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import from_frame, to_frame
from roadcast_core.scene import Scene, Status
from roadcast_core.timebase import FRAME, FRAME_NS, PATH_TIMES

LONGEST_COASTING = 0.25  # s; after that a track's position is the tracker's guess, and no label


def with_futures(
    scenes: Iterable[Scene], ahead: Floats = PATH_TIMES, every: int = 10
) -> Iterator[tuple[Scene, Floats]]:
    """Every n-th scene with N x times x 2: its road users' later positions in its own base_link, NaN where unknown.

    Only the scenes within the horizon are held, so a bag may be of any length.
    """
    frames = np.asarray(ahead) / FRAME
    window: deque[tuple[Scene, Floats]] = deque()  # with each scene's pose by dead reckoning

    def release(keep: int) -> Iterator[tuple[Scene, Floats]]:
        while len(window) > keep:
            first = window[0][0]
            if first.stamp // FRAME_NS % every == 0:
                before, after = (
                    np.stack([_positions(window, int(later)) for later in side(frames.round(6))], 1)
                    for side in (np.floor, np.ceil)
                )
                yield first, before + (frames.round(6) % 1)[:, None] * (after - before)
            window.popleft()

    for scene in scenes:
        if scene.status == Status.STALE:
            continue
        if window and (scene.epoch, scene.stamp) != (window[-1][0].epoch, window[-1][0].stamp + FRAME_NS):
            yield from release(0)
        window.append((scene, _moved(window[-1][1], scene.ego.poses[-2].astype(float)) if window else np.zeros(3)))
        yield from release(int(np.ceil(frames.max())))
    yield from release(0)


def _moved(pose: Floats, seen_from_next: Floats) -> Floats:
    return np.append(from_frame(to_frame(np.zeros(2), seen_from_next), pose), pose[2] - seen_from_next[2])


def _positions(window: deque[tuple[Scene, Floats]], later: int) -> Floats:
    """Of the first scene's road users, that many frames on."""
    first, origin = window[0]
    positions = np.full((len(first.users), 2), np.nan)
    if later < len(window):
        scene, pose = window[later]
        measured = np.flatnonzero(scene.users.time_since_measured <= LONGEST_COASTING)
        _, rows, found = np.intersect1d(first.users.id, scene.users.id[measured], return_indices=True)
        positions[rows] = to_frame(from_frame(scene.users.position[measured[found]], pose), origin)
    return positions
