"""The traffic ahead of each vehicle on each of its routes."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from trajectory_prediction.plane import Points
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.others import EGO_ROW, SPANS, Others
from trajectory_prediction.vehicles.routes import STATIONS, Routes

SIGHT = 90.0  # m
IN_LANE = 1.7  # m from a route's centre
NEAREST_LEADER = 2.5  # m between centres; anything nearer is alongside, or a second track of the same vehicle
QUEUE_LENGTH = 40.0  # m over which the vehicles beyond the leader count less by a factor of e
FLOW_WIDTH = 10.0  # m to each side
MAPPED_OTHERS = 10  # the nearest that are tried against a mapped route

TRAFFIC_FEATURES = (
    "has_leader",
    "leader_gap",
    "leader_known",
    "leader_acceleration",
    "leader_speed",  # this and the following speeds are relative to the vehicle's present one
    *(f"leader_past_speed_{span}" for span in range(len(SPANS))),
    *(f"{group}_{name}" for group in ("queue", "flow") for name in ("weight", "speed", "speed_change")),
)


def in_lane_frame(points: Points, movers: Movers, routes: Routes) -> Points:
    """N x K points as distance ahead of each vehicle + i times distance to its left, with its lane's bend taken out."""
    local = ((points - movers.position[:, None]) * routes.tangent[:, :1, 0].conj()).astype(np.complex64)
    bend = routes.bend.astype(np.float32)[:, None]
    bend = np.where(np.abs(bend) < 1e-5, np.float32(1e-5), bend)
    ahead, inward = bend * local.real, 1 - bend * local.imag
    squared = local.real**2 + local.imag**2
    local.imag = (2 * local.imag - bend * squared) / (1 + np.sqrt(ahead * ahead + inward * inward))
    local.real = np.arctan2(ahead, inward) / bend
    return local


def traffic_on_lanes(movers: Movers, routes: Routes, others: Others) -> Floats:
    """N x R x TRAFFIC_FEATURES where the routes run side by side."""
    local = in_lane_frame(others.position, movers, routes)
    same_way = (others.facing * movers.course[:, None].conj()).real > 0.5
    along = np.where(same_way & (others.row != movers.row[:, None]), local.real, -1)[:, None]
    lateral = local.imag[:, None] + routes.offset.astype(np.float32)[..., None]
    return _describe(movers, others, np.arange(len(others))[None], along, lateral)


def traffic_on_map(movers: Movers, routes: Routes, others: Others) -> Floats:
    """The same where each route has a shape of its own."""
    ahead = movers.position + movers.course * routes.step * STATIONS / 4
    nearest = np.abs(others.position - ahead[:, None]).argsort(1)[:, :MAPPED_OTHERS]
    apart = others.position.astype(np.complex64)[nearest][:, None, :, None] - routes.centre[:, :, None]
    station = (apart.real**2 + apart.imag**2).argmin(3)
    back = np.take_along_axis(routes.tangent, station, 2).conj()
    local = np.take_along_axis(apart, station[..., None], 3)[..., 0] * back
    same_way = (others.facing[nearest][:, None] * back).real > 0.5
    along = station * routes.step[:, None, None] + local.real
    is_other = (others.row[nearest] != movers.row[:, None])[:, None]
    return _describe(movers, others, nearest, np.where(same_way & is_other, along, -1), local.imag)


def _describe(movers: Movers, others: Others, who: Ints, along: Floats, lateral: Floats) -> Floats:
    """`who` (N x K) names the others whose route coordinates (N x R x K) are given."""
    aside = np.abs(lateral)
    visible = (along > NEAREST_LEADER) & (along < SIGHT)
    distance = np.where(visible & (aside < IN_LANE), along, np.float32(SIGHT))
    gap, column = distance.min(2), distance.argmin(2)
    leader = np.take_along_axis(np.broadcast_to(who, (len(movers), who.shape[1])), column, 1)
    speed = movers.speed[:, None, None]

    features = np.empty((*gap.shape, len(TRAFFIC_FEATURES)), np.float32)
    features[..., 0], features[..., 1] = 1, gap - others.length[leader] / 2
    features[..., 2:-6] = np.column_stack([others.known, others.acceleration, others.speed, others.past_speeds])[leader]
    features[..., 4:-6] -= speed
    features[..., :-6] *= (gap < SIGHT)[..., None]

    # The ego's speed tells little of the flow, and a planner that reads these paths must not feed itself back.
    counted = others.known * (others.row != EGO_ROW)
    change = others.past_speeds[:, :2].mean(1) - others.past_speeds[:, -1]
    values = np.column_stack([counted, counted * others.speed, counted * change]).astype(np.float32)[who]
    closeness = visible * np.exp(along * np.float32(-1 / QUEUE_LENGTH))
    queue = closeness * ((distance > gap[..., None]) & (distance < SIGHT))
    for first, weights in ((-6, queue), (-3, closeness * (aside < FLOW_WIDTH))):
        sums = weights @ values
        sums[..., 1] -= sums[..., 0] * speed[..., 0]
        sums[..., 1:] /= sums[..., :1] + 0.1
        features[..., first : first + 3 or None] = sums
    return features
