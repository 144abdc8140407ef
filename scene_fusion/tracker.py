"""The life of tracks: prediction, birth, confirmation, coasting and death."""

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import norm
from roadcast_core.measurements import Boxes
from roadcast_core.parameters.inputs import Input
from roadcast_core.scene import RoadUsers, Source
from roadcast_core.timebase import FRAME
from scene_fusion import appearance, history, kalman, kinds, radar_offset
from scene_fusion.association import associate, outliers
from scene_fusion.duplicates import Footprints, coinciding
from scene_fusion.ego_motion import EgoState
from scene_fusion.mountings import IDENTITY
from scene_fusion.observations import Observations, Viewpoint, observe
from scene_fusion.track_update import update
from scene_fusion.tracks import CAMERA, NOISE_WINDOW, RADAR, SLOT_OF, SLOTS, TRACKER, Tracks

CONFIRMING_EVIDENCE = 1.9  # two sure detections
PUBLISHED_COASTING = 0.5  # s
REMEMBERED_COASTING = 2.0  # s, so that someone who was briefly hidden keeps their id and history
MERGE_EVERY = 5  # frames
SOURCE_BITS = np.array(list(SLOT_OF), np.uint8)
UUID_PREFIX = np.frombuffer(b"roadcast\0\0\0\0", np.uint8)

_NOTHING = observe(Boxes.at(np.zeros((0, 3))), Viewpoint(IDENTITY, IDENTITY, EgoState(0, 0, 0, 0, 0, 0)), Input())


class Tracker:
    def __init__(self, max_tracks: int, first_id: int) -> None:
        self._max_tracks = max_tracks
        self.next_id = first_id
        self.overflowed = False
        self._tracks = Tracks.begun(_NOTHING, RADAR, np.zeros(2), np.ones((len(SLOTS), 2)))
        self._history = history.History()
        self._old_pose = (0.0, 0.0, 0.0)
        self._frames = 0
        self._nobody = self._published(0)

    def predict(self, old_pose: tuple[float, float, float]) -> None:
        """Begin a frame. The last frame's base_link stands at `old_pose` in this one's."""
        tracks, self._old_pose, self.overflowed = self._tracks, old_pose, False
        if not len(tracks):
            return
        tracks.heading[:] += old_pose[2]
        agility = kinds.AGILITY[tracks.kind]
        densities = kalman.along_and_across(tracks.heading[:, None], agility[..., 0], agility[..., 1])
        tracks.state[:], tracks.covariance[:] = kalman.predict(tracks.state, tracks.covariance, old_pose, densities)
        tracks.age[:] += FRAME
        tracks.unseen[:] += FRAME
        tracks.moved[:] = 0

    def observe(self, seen: Observations, source: Source, age: float, view: Viewpoint) -> None:
        if len(seen) > self._max_tracks:
            seen, self.overflowed = seen.take(_nearest(seen.position, self._max_tracks)), True
        if not len(seen):
            return
        slot = SLOT_OF[source]
        rows = columns = np.zeros(0, int)
        if len(self._tracks):
            rows, columns = associate(self._tracks, seen, slot, age)
        if len(columns) < len(seen):
            unmatched = np.setdiff1d(np.arange(len(seen)), columns, assume_unique=True)
            if slot == CAMERA:
                missed = np.bincount(rows, minlength=len(self._tracks)) == 0
                unmatched = unmatched[~outliers(self._tracks, missed, seen.take(unmatched), slot, age)]
            born = self._begin(seen, unmatched, slot, age, view)
            rows = np.concatenate([rows, np.arange(len(self._tracks) - len(born), len(self._tracks))])
            columns = np.concatenate([columns, born])
        if not len(rows):
            return
        seen = seen.take(columns)
        update(self._tracks, rows, seen, slot, age)
        if slot == RADAR:
            self._tracks.radar_axis[rows] = view.axis
        elif slot == TRACKER:
            self._tracks.uuid[rows] = seen.uuid

    def road_users(self, patience: float) -> RoadUsers:
        """End the frame. `patience` is how long the slowest sensor may leave a track unmeasured."""
        self._frames += 1
        if not len(self._tracks):
            return self._nobody
        self._retire(patience)
        appearance.follow_motion(self._tracks)
        if not self._tracks.sized.all():
            shift = radar_offset.assume_near_face(self._tracks)
            self._tracks.state[:, :2] += shift
            self._tracks.moved[:] += shift
        self._confirm()
        return self._published(patience)

    def _begin(self, seen: Observations, unmatched: Ints, slot: int, age: float, view: Viewpoint) -> Ints:
        """Start tracks, but not for a second report of one object. Returns the observations that got one."""
        tracks = self._tracks
        if slot != TRACKER and len(unmatched):
            unmatched = unmatched[np.argsort(-seen.score[unmatched], kind="stable")]
            new = _reported_footprints(seen.take(unmatched))
            first, second = coinciding(new, new)
            copies = second[first < second]
            if len(tracks):
                copies = np.concatenate([copies, coinciding(new, _footprints(tracks, age))[0]])
            unmatched = np.delete(unmatched, copies)
        if len(unmatched):
            ego_velocity = np.array([view.motion.vx, view.motion.vy])
            begun = Tracks.begun(seen.take(unmatched), slot, ego_velocity, self._usual_scatter())
            begun.state[:, :2] += begun.state[:, 2:4] * age
            self._tracks = Tracks.stacked([tracks, begun])
        return unmatched

    def _usual_scatter(self) -> Floats:
        """How noisy each sensor has proved on older tracks: a new track's first guess."""
        known = (self._tracks.hits > NOISE_WINDOW)[..., None]
        total = (self._tracks.scatter.mean(2) * known).sum(0)
        usual: Floats = (total + 0.1) / (known.sum(0) + 0.1)
        return usual

    def _retire(self, patience: float) -> None:
        tracks = self._tracks
        unseen = tracks.unseen.min(1)
        # The less a track was watched, the less its velocity is worth coasting on.
        allowed = np.minimum(tracks.age - unseen + PUBLISHED_COASTING, REMEMBERED_COASTING) * (tracks.id > 0)
        alive = unseen <= np.maximum(allowed, patience)
        if self._frames % MERGE_EVERY == 0:
            alive[self._copies(alive)] = False
        if np.count_nonzero(alive) > self._max_tracks:
            rows, self.overflowed = np.flatnonzero(alive), True
            alive[np.delete(rows, _nearest(tracks.state[rows, :2], self._max_tracks))] = False
        if not alive.all():
            self._tracks = tracks.take(alive)

    def _copies(self, alive: Mask) -> Ints:
        """Of two tracks on one object the younger goes, unless only it is still measured."""
        tracks = self._tracks
        footprints = _footprints(tracks, 0.0)
        a, b = coinciding(footprints, footprints)
        unseen, external = tracks.unseen.min(1), tracks.hits[:, TRACKER] > 0
        pair = (a < b) & alive[a] & alive[b] & ~(external[a] & external[b])
        a, b = a[pair], b[pair]
        older, younger = np.where(tracks.age[a] >= tracks.age[b], [a, b], [b, a])
        keep_younger = external[younger] | (unseen[older] > unseen[younger] + PUBLISHED_COASTING)
        copies: Ints = np.where(keep_younger, older, younger)
        return copies

    def _confirm(self) -> None:
        tracks = self._tracks
        if tracks.id.all():
            return
        # A person who steps out cannot wait for a second look, and another tracker has already taken one.
        at_once = (kinds.IS_WALKER[tracks.kind] & (tracks.evidence >= 1)) | (tracks.hits[:, TRACKER] > 0)
        rows = np.flatnonzero((tracks.id == 0) & (at_once | (tracks.evidence >= CONFIRMING_EVIDENCE)))
        tracks.id[rows] = self.next_id + np.arange(len(rows))
        self.next_id += len(rows)

    def _published(self, patience: float) -> RoadUsers:
        tracks, past = self._tracks, self._history
        rows = np.argsort(tracks.id)[np.count_nonzero(tracks.id == 0) :]
        ids = tracks.id[rows]
        past.advance(ids, tracks.state[rows], tracks.heading[rows], tracks.moved[rows], self._old_pose)
        by_source = tracks.unseen[rows]
        unseen = by_source.min(1)
        lately = max(PUBLISHED_COASTING, patience)
        sigma = np.sqrt(tracks.covariance[rows].reshape(-1, 36)[:, :28:7]).astype(np.float32)
        uuid = tracks.uuid[rows]
        own = ~uuid.any(1)
        uuid[own, :12], uuid[own, 12:] = UUID_PREFIX, ids[own].astype(">u4").view(np.uint8).reshape(-1, 4)
        existence = tracks.score[rows] * (1 - 0.5 ** tracks.evidence[rows]) * (1 - unseen / (2 * lately)).clip(0)
        users = RoadUsers(
            id=ids,
            uuid=uuid,
            kind=tracks.kind[rows],
            sources=(by_source <= lately) @ SOURCE_BITS,
            existence=existence.astype(np.float32),
            time_since_measured=(unseen + tracks.delay[rows]).astype(np.float32),
            top_speed=tracks.top_speed[rows].astype(np.float32),
            z=tracks.z[rows].astype(np.float32),
            size=tracks.size[rows].astype(np.float32),
            position_sigma=sigma[:, :2],
            velocity_sigma=sigma[:, 2:],
            samples=past.samples,
            positions=past.vectors(history.POSITION),
            velocities=past.vectors(history.VELOCITY),
            accelerations=past.vectors(history.ACCELERATION),
            headings=past.headings,
        )
        # None is shown for longer than it was watched, so that a short-lived ghost goes quickly.
        shown = unseen <= np.clip(tracks.age[rows] - unseen, patience, lately)
        return users if shown.all() else users.take(shown)


def _nearest(positions: Floats, count: int) -> Ints:
    return np.sort(np.argsort(norm(positions), kind="stable")[:count])


def _footprints(tracks: Tracks, age: float) -> Footprints:
    position = tracks.state @ kalman.position_model(age).T
    return Footprints(position, tracks.state[:, 2:4], tracks.speed_sigma, tracks.heading, tracks.size, tracks.kind)


def _reported_footprints(seen: Observations) -> Footprints:
    size = np.where(seen.size > 0, seen.size, kinds.SIZE[seen.kind])
    sigma = np.sqrt(np.minimum(seen.velocity_covariance[:, 0, 0], seen.velocity_covariance[:, 1, 1]))
    return Footprints(seen.position, seen.velocity, sigma, np.nan_to_num(seen.heading), size, seen.kind)
