"""Builds each frame's scene from its measurements. All its state goes when tracks start afresh."""

from collections import deque

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.geometry import norm
from roadcast_core.measurements import (
    MAP,
    Imu,
    LaneLines,
    Odometry,
    Twist,
)
from roadcast_core.parameters import Parameters
from roadcast_core.scene import RoadUsers, Scene, Status
from roadcast_core.timebase import SECOND
from scene_fusion.ego_history import EgoHistory
from scene_fusion.ego_motion import EgoMotion, EgoState, MotionSample
from scene_fusion.input_state import MIN_TIMEOUT, InputState, Role
from scene_fusion.lanes import LaneTracker
from scene_fusion.localisation import Localisation
from scene_fusion.mountings import Placement
from scene_fusion.observations import Viewpoint, is_sane, observe
from scene_fusion.plans import Plans
from scene_fusion.rejected import Rejected
from scene_fusion.rig import Rig
from scene_fusion.timeline import Entry
from scene_fusion.tracker import Tracker

SIGNALS_HELD = SECOND
EGO_MEASUREMENTS = (Twist, Odometry, Imu, MotionSample)


class SceneBuilder:
    def __init__(self, parameters: Parameters, rig: Rig, epoch: int, first_id: int) -> None:
        self._parameters, self._rig, self.epoch = parameters, rig, epoch
        self._motion = EgoMotion(parameters.ego)
        self._ego_history = EgoHistory(parameters.ego)
        self._lanes = LaneTracker(parameters.lanes)
        self._localisation = Localisation()
        self._last_pose: EgoState | None = None
        self.tracker = Tracker(2 * parameters.max_objects, first_id)
        self.plans = Plans()
        self.signals: deque[tuple[int, Ints]] = deque(maxlen=8)

    def build(self, frame: int, entries: list[Entry], now: int) -> Scene:
        """`now` is the arrival clock, which only the inputs' health uses."""
        for entry in entries:
            if isinstance(entry.measurement, EGO_MEASUREMENTS):
                with entry.input.using(entry.arrival, frame):
                    self._move(entry)
        ego = self._motion.at(frame)
        map_pose = self._localisation.pose(frame, ego)
        self.tracker.predict((self._last_pose or ego).seen_from(ego))
        self._last_pose = ego
        for entry in entries:
            if not isinstance(entry.measurement, EGO_MEASUREMENTS):
                with entry.input.using(entry.arrival, frame):
                    self._look(entry, frame, ego, map_pose)

        sensors = [state for state in self._rig.streams if state.role is Role.OBJECTS and state.is_live(frame)]
        users = self.tracker.road_users(max((state.timeout for state in sensors), default=MIN_TIMEOUT) / SECOND)
        users, crowded = self._nearest(users, sensors, now)
        self._ego_history.advance(ego, self._motion.acceleration(frame))
        road = self._lanes.road(frame, ego, self._ego_history.curvature)
        return Scene(
            stamp=frame,
            epoch=self.epoch,
            status=self._status(frame, now, crowded) if sensors else Status.STALE,
            ego=self._ego_history.ego(ego, road, self._plan(frame, map_pose, now)),
            road=road,
            users=users,
            localised=map_pose is not None,
            map_pose=np.zeros(4) if map_pose is None else map_pose,
            stop_signals=self._stop_signals(frame),
        )

    def _move(self, entry: Entry) -> None:
        name, stamp = entry.input.name, entry.stamp
        match entry.measurement:
            case Twist() as twist:
                self._motion.add(name, stamp, twist.vx, twist.vy, twist.yaw_rate)
            case Odometry(twist=twist) as odometry:
                self._motion.add(name, stamp, twist.vx, twist.vy, twist.yaw_rate)
                if odometry.frame.lstrip("/") == MAP and name == "odometry":
                    self._localisation.add(stamp, odometry.pose, self._motion.at(stamp))
            case Imu() as imu:
                rotation = self._rig.mounting(name, imu.frame).rotation
                self._motion.add(name, stamp, None, yaw_rate=float(rotation[2] @ imu.angular_velocity))
                if not np.isnan(imu.acceleration).all():
                    self._motion.add_acceleration(stamp, *(rotation[:2] @ imu.acceleration).tolist())
            case MotionSample() as sample:
                self._motion.add(name, stamp, sample.speed, yaw_rate=sample.yaw_rate)
                if sample.steering_angle is not None:
                    self._motion.add_steering(stamp, sample.steering_angle)

    def _look(self, entry: Entry, frame: int, ego: EgoState, map_pose: Floats | None) -> None:
        state, measurement = entry.input, entry.measurement
        then = self._motion.at(entry.stamp)
        if isinstance(measurement, LaneLines):
            self._lanes.add(entry.stamp, measurement, self._rig.mounting(state.name, measurement.frame), then)
            return
        boxes, source, mounting = self._rig.boxes(entry)
        if mounting is not None and not len(boxes):
            return
        back = Placement.planar(*then.seen_from(ego))
        if mounting is not None:
            sensor = back.after(mounting)
        elif map_pose is not None:
            sensor = Placement.planar(*map_pose).inverse()
        else:
            raise Rejected("no localisation", f"{state.topic} is in the map frame, and there is no localisation.")
        view = Viewpoint(sensor, back, then)
        sane = state.sift(is_sane(boxes, view))
        seen = observe(boxes if sane.all() else boxes.take(sane), view, self._rig.parameters[state.name])
        self.tracker.observe(seen, source, (frame - entry.stamp) / SECOND, view)

    def _nearest(self, users: RoadUsers, sensors: list[InputState], now: int) -> tuple[RoadUsers, bool]:
        limit = self._parameters.max_objects
        if len(users) <= limit and not self.tracker.overflowed:
            return users, False
        for state in sensors:
            state.complain(now, f"There are more than max_objects ({limit}) objects; only the nearest are published.")
        return users.take(np.sort(np.argsort(norm(users.position), kind="stable")[:limit])), True

    def _status(self, frame: int, now: int, crowded: bool) -> Status:
        streams = self._rig.streams
        moving = [state for state in streams if state.role is Role.SPEED and state.is_live(frame)]
        timeout = max((state.timeout for state in moving), default=0)
        if not moving or not self._motion.has_speed(frame, timeout):
            return Status.STALE
        if not self._motion.has_yaw_rate(frame, timeout):
            moving[0].complain(now, "No input gives a yaw rate: set can.yaw_rate or can.steering_angle, or add an IMU.")
            return Status.DEGRADED
        # An object source that talks but cannot be used counts as lost, even if it never worked.
        lost = any(
            not state.is_live(frame)
            and (state.used_at is not None or (state.role is Role.OBJECTS and state.is_failing))
            for state in streams
        )
        return Status.DEGRADED if lost or crowded else Status.OK

    def _plan(self, frame: int, map_pose: Floats | None, now: int) -> Floats | None:
        try:
            return self.plans.points(frame, self._motion, map_pose)
        except Rejected as rejection:
            self._rig.inputs["plan"].reject(now, rejection)
            return None

    def _stop_signals(self, frame: int) -> Ints:
        current = [ids for stamp, ids in self.signals if 0 <= frame - stamp <= SIGNALS_HELD]
        return current[-1] if current else np.zeros(0, np.int64)
