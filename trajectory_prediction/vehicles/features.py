"""The lane model's inputs, in SI units and in the frame of each vehicle's lane. The network scales them."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Table
from roadcast_core.scene import Scene
from roadcast_core.timebase import HISTORY_SAMPLES, HISTORY_TIMES
from trajectory_prediction.plane import as_points
from trajectory_prediction.vehicles.habits import HABIT_FEATURES
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.routes import STATIONS, Routes
from trajectory_prediction.vehicles.traffic_ahead import TRAFFIC_FEATURES, in_lane_frame

STEPS = slice(1, HISTORY_SAMPLES, 2)
HISTORY_STEPS = HISTORY_SAMPLES // 2
LANE_POINTS = STATIONS // 2 - 1
JUNCTION_REACH = 60.0  # m at which a junction's nearness is zero

HISTORY_FEATURES = ("lag", "drift", "past_speed", "past_lateral_speed")  # lag: ahead of where its speed puts it
VEHICLE_FEATURES = (
    "speed",
    "acceleration",
    "lateral_acceleration",
    "yaw",
    "bend",
    "length",
    "known",
    "position_sigma",
    "velocity_sigma",
    "free",
    "mapped",
    *HABIT_FEATURES,
)
LANE_FEATURES = ("turn", "curvature")  # turn: beyond what the bend behind leads to
ROUTE_FEATURES = ("valid", "offset", "change", "lateral_speed", "junction_nearness", *TRAFFIC_FEATURES)
FEATURES = (*HISTORY_FEATURES, *VEHICLE_FEATURES, *LANE_FEATURES, *ROUTE_FEATURES)


@dataclass(frozen=True, eq=False)
class Inputs(Table):
    """All float32."""

    history: Floats  # N x HISTORY_STEPS x HISTORY_FEATURES, oldest first
    vehicle: Floats  # N x VEHICLE_FEATURES
    lanes: Floats  # N x R x LANE_FEATURES x LANE_POINTS
    routes: Floats  # N x R x ROUTE_FEATURES

    def for_model(self) -> dict[str, Floats]:
        """Routes are laid end to end, as only a tensor's first axis may vary in length."""
        lanes, routes = (values.reshape(-1, *values.shape[2:]) for values in (self.lanes, self.routes))
        return {"history": self.history, "vehicle": self.vehicle, "lanes": lanes, "routes": routes}


def model_inputs(
    scene: Scene, movers: Movers, routes: Routes, traffic: Floats, habits: Floats, junction: Floats | None
) -> Inputs:
    """`junction` is each mapped route's distance to one, and None without a map."""
    users, rows, count = scene.users, movers.row, len(movers)
    back, speed = routes.tangent[:, :1, 0].conj(), movers.speed[:, None]
    track = in_lane_frame(as_points(users.positions[rows, STEPS]), movers, routes)
    velocity = as_points(users.velocities[rows, STEPS]) * back * np.exp(-1j * routes.bend[:, None] * track.real)
    history = np.empty((count, HISTORY_STEPS, len(HISTORY_FEATURES)), np.float32)
    history[..., 0], history[..., 1] = track.real - speed * HISTORY_TIMES[STEPS], track.imag
    history[..., 2], history[..., 3] = velocity.real - speed, velocity.imag

    acceleration = as_points(users.acceleration[rows]) * back[:, 0]
    vehicle = np.empty((count, len(VEHICLE_FEATURES)), np.float32)
    vehicle[:, : -len(HABIT_FEATURES)].T[:] = (
        movers.speed,
        acceleration.real,
        acceleration.imag - routes.bend * movers.speed**2,
        np.angle(movers.course * back[:, 0]),
        routes.bend,
        users.size[rows, 0],
        users.samples[rows] / HISTORY_SAMPLES,
        users.position_sigma[rows].sum(1),
        users.velocity_sigma[rows].sum(1),
        routes.free,
        np.full(count, junction is not None),
    )
    vehicle[:, -len(HABIT_FEATURES) :] = habits

    directions, step = routes.tangent[..., ::2], 2 * routes.step[:, None, None]
    lanes = np.empty((*routes.valid.shape, len(LANE_FEATURES), LANE_POINTS), np.float32)
    turns = np.angle(directions[..., 1:] * directions[..., :-1].conj())
    lanes[:, :, 0] = np.cumsum(turns - routes.bend[:, None, None] * step, 2)
    lanes[:, :, 1] = turns / step

    own = np.empty((*routes.valid.shape, len(ROUTE_FEATURES)), np.float32)
    own[..., 0], own[..., 1], own[..., 2] = routes.valid, routes.offset, routes.change
    own[..., 3] = (as_points(users.velocity[rows])[:, None] * routes.tangent[..., 0].conj()).imag
    own[..., 4] = 0 if junction is None else np.maximum(1 - junction / JUNCTION_REACH, 0)
    own[..., 5:] = traffic
    return Inputs(history, vehicle, lanes, own)
