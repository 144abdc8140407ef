"""The tracker's table: a row for each track, changed in place."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import norm, pairs
from roadcast_core.scene import Kind, Source
from scene_fusion import kinds
from scene_fusion.kalman import along_and_across
from scene_fusion.observations import Observations

RADAR, CAMERA, TRACKER = SLOTS = range(3)
SLOT_OF = {Source.RADAR: RADAR, Source.CAMERA: CAMERA, Source.TRACKER: TRACKER}
NOISE_WINDOW = 16  # measurements
NEVER = 1e6  # s
FIRST_ACCELERATION = 1.0  # m/s^2, one sigma


@dataclass(frozen=True, eq=False)
class Tracks(Table):
    id: Ints  # N; 0 until confirmed
    uuid: Ints  # N x 16: an external tracker's id, else 0
    state: Floats  # N x 6
    covariance: Floats  # N x 6 x 6
    age: Floats  # N, s
    evidence: Floats  # N: detections so far, weighted by their scores
    score: Floats  # N: their recent mean
    delay: Floats  # N: how old its last measurement was when it came
    top_speed: Floats  # N
    moved: Floats  # N x 2: how far this frame has corrected the centre, apart from motion

    # One column for each kind of sensor.
    unseen: Floats  # N x 3: s since it last reported the track
    hits: Ints  # N x 3
    key: Ints  # N x 3: its own id for the track
    residual: Floats  # N x 3 x 2: its last measurement minus the estimate that followed
    scatter: Floats  # N x 3 x NOISE_WINDOW x 2: recent squared errors over its default variance

    radar_offset: Floats  # N x 2: from the point that the radar sees to the centre
    radar_axis: Floats  # N x 2: the direction in which that radar looks
    pairings: Ints  # N: measurements of that offset

    kind: Ints  # N
    kind_votes: Floats  # N x kinds
    size: Floats  # N x 3
    sized: Mask  # N: a sensor has given the size
    z: Floats  # N
    heading: Floats  # N
    boxed: Mask  # N: a sensor has given the heading
    facing: Floats  # N: votes for this heading over its opposite

    @classmethod
    def begun(cls, seen: Observations, slot: int, ego_velocity: Floats, scatter: Floats) -> "Tracks":
        """Tracks that know only a prior; the first update brings in what was measured."""
        n = len(seen)
        heading = np.where(np.isnan(seen.heading), 0, seen.heading)
        state = np.zeros((n, 6))
        state[:, :2] = seen.position
        # Until a vehicle's speed is measured, "keeps pace with us" is the guess that raises no alarm.
        forward = pairs(np.cos(heading), np.sin(heading))
        state[:, 2:4] = forward * (forward @ ego_velocity * kinds.IS_MOTOR_VEHICLE[seen.kind])[:, None]
        covariance = np.zeros((n, 6, 6))
        covariance[:, range(6), range(6)] = (1e4, 1e4, 0, 0, FIRST_ACCELERATION**2, FIRST_ACCELERATION**2)
        speed = np.where(
            np.isnan(seen.heading[:, None]) & kinds.IS_MOTOR_VEHICLE[seen.kind, None],
            kinds.FIRST_SPEED[Kind.UNKNOWN],
            kinds.FIRST_SPEED[seen.kind],
        )
        covariance[:, 2:4, 2:4] = along_and_across(heading, *(speed**2).T)[:, [[0, 1], [1, 2]]]
        return cls(
            id=np.zeros(n, np.uint32),
            uuid=seen.uuid * np.uint8(slot == TRACKER),
            state=state,
            covariance=covariance,
            age=np.zeros(n),
            evidence=np.zeros(n),
            score=seen.score.astype(float),
            delay=np.zeros(n),
            top_speed=np.zeros(n),
            moved=np.zeros((n, 2)),
            unseen=np.full((n, len(SLOTS)), NEVER),
            hits=np.zeros((n, len(SLOTS)), int),
            key=np.zeros((n, len(SLOTS)), np.uint64),
            residual=np.zeros((n, len(SLOTS), 2)),
            scatter=np.tile(scatter[:, None], (n, 1, NOISE_WINDOW, 1)),
            radar_offset=np.zeros((n, 2)),
            radar_axis=np.zeros((n, 2)),
            pairings=np.zeros(n, int),
            kind=seen.kind.astype(np.uint8),
            kind_votes=np.zeros((n, len(Kind))),
            size=kinds.SIZE[seen.kind],
            sized=np.zeros(n, bool),
            z=seen.z.copy(),
            heading=heading,
            boxed=np.zeros(n, bool),
            facing=np.zeros(n),
        )

    @property
    def speed_sigma(self) -> Floats:
        """Along the direction of motion."""
        velocity = self.state[:, 2:4]
        unit = velocity / np.maximum(norm(velocity), 1e-6)[:, None]
        sigma: Floats = np.sqrt(np.abs(np.einsum("ni,nij,nj->n", unit, self.covariance[:, 2:4, 2:4], unit)))
        return sigma


def half_extent(size: Floats, heading: Floats) -> Floats:
    """N x 2: half of a box's reach along base_link's x and y."""
    c, s = np.abs(np.cos(heading)), np.abs(np.sin(heading))
    return pairs(c * size[:, 0] + s * size[:, 1], s * size[:, 0] + c * size[:, 1]) / 2
