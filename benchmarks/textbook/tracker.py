"""One FilterPy Kalman filter for each track, with optimal assignment, behind the face of roadcast's tracker."""

from collections import deque

import numpy as np
from filterpy.common import Q_discrete_white_noise
from filterpy.kalman import KalmanFilter
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from roadcast_core.arrays import Floats
from roadcast_core.geometry import rotate
from roadcast_core.scene import RoadUsers, Source
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES
from scene_fusion.observations import Observations, Viewpoint

GATE = 2.5  # m
COASTING = 0.5  # s
# The state is x, y, vx, vy, ax, ay in base_link.
TRANSITION = np.kron([[1, FRAME, FRAME**2 / 2], [0, 1, FRAME], [0, 0, 1]], np.eye(2))
PROCESS_NOISE = np.kron(Q_discrete_white_noise(3, FRAME, var=0.05), np.eye(2))


class Track:
    def __init__(self, number: int, position: Floats, velocity: Floats) -> None:
        self.id, self.hits, self.unseen, self.sources = number, 0, 0.0, 0
        self.kind, self.size, self.heading, self.top_speed = 0, np.ones(3), 0.0, 0.0
        self.filter = KalmanFilter(dim_x=6, dim_z=4)
        self.filter.x = np.r_[position, velocity, 0, 0]
        self.filter.F, self.filter.Q, self.filter.H = TRANSITION, PROCESS_NOISE, np.eye(4, 6)
        self.filter.P *= 10
        self.history: deque[Floats] = deque(maxlen=HISTORY_SAMPLES)  # states in the odometry frame

    def update(self, seen: Observations, row: int, source: Source) -> None:
        noise = np.zeros((4, 4))
        noise[0, 0], noise[1, 1] = seen.variance[row]
        noise[2:, 2:] = seen.velocity_covariance[row]
        self.filter.update(np.concatenate([seen.position[row], seen.velocity[row]]), R=noise)
        self.hits, self.unseen, self.sources = self.hits + 1, 0.0, self.sources | int(source)
        if source == Source.CAMERA:
            self.kind, self.size, self.heading = seen.kind[row], seen.size[row], seen.heading[row]


class TrackObjects:
    overflowed = False

    def __init__(self, max_tracks: int, first_id: int) -> None:
        self.next_id = first_id
        self._tracks: list[Track] = []
        self._origin, self._yaw = np.zeros(2), 0.0  # of the odometry frame, in base_link

    def predict(self, old_pose: tuple[float, float, float]) -> None:
        *shift, yaw = old_pose
        self._origin, self._yaw = rotate(self._origin, yaw) + shift, self._yaw + yaw
        turn, move = _turning(yaw), np.r_[shift, 0, 0, 0, 0]
        for track in self._tracks:
            track.filter.predict()
            track.filter.x, track.filter.P = turn @ track.filter.x + move, turn @ track.filter.P @ turn.T
            track.unseen += FRAME

    def observe(self, seen: Observations, source: Source, age: float, view: Viewpoint) -> None:
        owners = {}
        if self._tracks and len(seen):
            distance = cdist([track.filter.x[:2] for track in self._tracks], seen.position)
            pairs = zip(*linear_sum_assignment(distance), strict=True)
            owners = {row: self._tracks[index] for index, row in pairs if distance[index, row] < GATE}
        for row in range(len(seen)):
            if row not in owners:
                owners[row] = Track(self.next_id, seen.position[row], seen.velocity[row])
                self._tracks.append(owners[row])
                self.next_id += 1
            owners[row].update(seen, row, source)

    def road_users(self, patience: float) -> RoadUsers:
        self._tracks = [track for track in self._tracks if track.unseen <= COASTING]
        turn, move = _turning(self._yaw), np.r_[self._origin, 0, 0, 0, 0]
        for track in self._tracks:
            state = turn.T @ (track.filter.x - move)
            track.history.extend([state] * (1 if track.history else HISTORY_SAMPLES))
            track.top_speed = max(track.top_speed, float(np.hypot(state[2], state[3])))
        tracks = [track for track in self._tracks if track.hits > 1]

        def column(name: str, dtype: type = np.float32) -> np.ndarray:
            return np.array([getattr(track, name) for track in tracks], dtype)

        past = (column("history", float).reshape(-1, HISTORY_SAMPLES, 6) @ turn.T + move).astype(np.float32)
        sigma = np.sqrt([track.filter.P.diagonal() for track in tracks], dtype=np.float32).reshape(-1, 6)
        return RoadUsers(
            id=column("id", np.uint32),
            uuid=np.repeat(column("id", np.uint32), 4).view(np.uint8).reshape(-1, 16),
            kind=column("kind", np.uint8),
            sources=column("sources", np.uint8),
            existence=1 - 0.5 ** column("hits"),
            time_since_measured=column("unseen"),
            top_speed=column("top_speed"),
            z=np.zeros(len(tracks), np.float32),
            size=column("size").reshape(-1, 3),
            position_sigma=sigma[:, :2],
            velocity_sigma=sigma[:, 2:4],
            samples=np.minimum(column("hits", int), HISTORY_SAMPLES).astype(np.uint8),
            positions=past[..., :2],
            velocities=past[..., 2:4],
            accelerations=past[..., 4:],
            headings=np.repeat(column("heading")[:, None], HISTORY_SAMPLES, 1),
        )


def _turning(yaw: float) -> Floats:
    return np.kron(np.eye(3), [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
