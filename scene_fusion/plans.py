"""The planner's path, as points at the forecast's own times."""

from collections import deque

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import from_frame, norm, pairs, to_frame
from roadcast_core.measurements import BASE_LINK, MAP, Plan
from roadcast_core.timebase import PATH_TIMES, SECOND
from scene_fusion.ego_motion import MAX_SPEED, EgoMotion
from scene_fusion.rejected import ABSURD, Rejected

MAX_AGE = SECOND
MAX_DETOUR = 5.0  # m between the ego and where its plan says it is now


class Plans:
    def __init__(self) -> None:
        # More than one, because the newest may be stamped after the frame that is being closed.
        self._recent: deque[tuple[int, Plan]] = deque(maxlen=8)

    def add(self, stamp: int, plan: Plan) -> None:
        if plan.frame not in (BASE_LINK, MAP):
            raise Rejected("unknown frame", f"The plan is ignored: its frame '{plan.frame}' is not base_link or map.")
        intervals = np.diff(plan.stamps) / SECOND
        if not len(intervals) or not (intervals > 0).all():
            raise Rejected("untimed", "The plan is ignored: it needs two or more poses with rising stamps.")
        if not (norm(np.diff(plan.points, axis=0)) <= MAX_SPEED * intervals).all():
            raise Rejected(ABSURD, "The plan is ignored: its poses are not finite, or too far apart for their stamps.")
        self._recent.append((stamp, plan))

    def points(self, frame: int, motion: EgoMotion, map_pose: Floats | None) -> Floats | None:
        """In the frame's base_link. A plan that cannot be used is refused once and then forgotten."""
        if not self._recent:
            return None
        try:
            return self._points(frame, motion, map_pose)
        except Rejected:
            self._recent.popleft()
            raise

    def _points(self, frame: int, motion: EgoMotion, map_pose: Floats | None) -> Floats | None:
        while len(self._recent) > 1 and self._recent[1][0] <= frame:
            self._recent.popleft()
        stamp, plan = self._recent[0]
        if abs(frame - stamp) > MAX_AGE:
            off = (frame - stamp) / SECOND
            raise Rejected("old", f"The plan is ignored: it is {abs(off):.1f} s {'old' if off > 0 else 'ahead'}.")
        if stamp > frame:
            return None
        if plan.frame == BASE_LINK:
            points = from_frame(plan.points, np.array(motion.at(stamp).seen_from(motion.at(frame))))
        elif map_pose is None:
            raise Rejected(
                "unknown frame", "The plan is ignored: it is in the map frame, and there is no localisation."
            )
        else:
            points = to_frame(plan.points, map_pose)
        times = (plan.stamps - plan.stamp + (stamp - frame)) / SECOND
        if times[-1] <= 0:
            raise Rejected("old", "The plan is ignored: all its poses are stamped in the past.")
        if times[0] > 0:
            times, points = np.r_[0, times], np.r_[[[0, 0]], points]
        last_velocity = (points[-1] - points[-2]) / (times[-1] - times[-2])
        resampled = pairs(*(np.interp(PATH_TIMES, times, axis) for axis in points.T))
        if norm(resampled[0]) > MAX_DETOUR:
            raise Rejected("elsewhere", f"The plan is ignored: it is {norm(resampled[0]):.0f} m from the vehicle.")
        extended: Floats = resampled + last_velocity * np.maximum(PATH_TIMES - times[-1], 0)[:, None]
        return extended
