"""Likely mistakes in units, signs and mountings, each corrected before the next is looked for."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from drive_analysis.inspection.evidence import MOVING, Evidence, Sensor
from drive_analysis.inspection.finding import Finding, Verdict
from drive_analysis.inspection.standing import (
    DEGREE,
    LEAST_OBJECTS,
    YAW_RATE_MISTAKES,
    View,
    strongest_stream,
    tolerance,
    view_of,
)
from roadcast_core.arrays import Floats, Mask
from roadcast_core.geometry import norm
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters, RadarParameters
from scene_fusion.mountings import Placement, from_parameter

SPEED_UNITS = {1 / 3.6: "km/h", 0.44704: "mph"}
CLEAR_LEAD = 4  # times the support that a correction needs, over leaving things as they are
LEAST_SHARE = 0.15  # of all objects, that must stand under a correction
LEAST_RADAR_FLOWS = 10
MISALIGNED = 3 * DEGREE
FASTEST_DRIVE = 70.0  # m/s
FASTEST_TURN = 2.0  # rad/s
OPTICAL = (-np.pi / 2, 0.0, -np.pi / 2)  # roll, pitch and yaw of a frame with z ahead and y down
CAMERA_PLACE = (2.0, 0.0, 1.4)  # m, behind a car's windscreen
RADAR_HEIGHT = 0.5  # m


def speed_unit(evidence: Evidence, parameters: Parameters) -> Iterator[Finding]:
    speeds = evidence.speeds(parameters)[:, 1]
    if np.count_nonzero(speeds < -MOVING) > np.count_nonzero(speeds > MOVING):
        yield Finding(Verdict.CHECK, "The speed is mostly negative, which means reversing. Is its sign flipped?")
    views = _views(evidence, parameters).values()
    streams = {scale: [strongest_stream(view, scale) for view in views] for scale in (1.0, *SPEED_UNITS)}
    support = {
        scale: sum(one.objects for one in found if one.share >= LEAST_SHARE or scale == 1)
        for scale, found in streams.items()
    }
    best = max(SPEED_UNITS, key=support.__getitem__)
    if support[best] >= max(LEAST_OBJECTS, CLEAR_LEAD * support[1.0]):
        text = f"The speed is in {SPEED_UNITS[best]}, not m/s, by how {support[best]} standing objects pass."
        yield Finding(Verdict.FIXED, text, {"ego.speed_scale": round(parameters.ego.speed_scale * best, 5)})
    elif support[1.0] >= LEAST_OBJECTS:
        yield Finding(Verdict.FOUND, f"The speed agrees with how {support[1.0]} standing objects pass.")
    elif len(speeds) and (top := np.percentile(speeds, 95)) > FASTEST_DRIVE:
        yield Finding(Verdict.CHECK, f"The speed reaches {top:.0f} m/s. If it is in km/h, set ego.speed_scale=0.27778.")
    else:
        text = "Too few standing objects pass to confirm the speed or the sensors' directions. Drive past parked cars."
        yield Finding(Verdict.CHECK, text)


def mountings(evidence: Evidence, parameters: Parameters) -> Iterator[Finding]:
    """Standing objects show which way a sensor faces, but not where it sits."""
    for name, view in _views(evidence, parameters).items():
        sensor, known = evidence.sensors[name], evidence.mounting(name, parameters)
        stream = strongest_stream(view, 1.0)
        is_seen = stream.objects >= LEAST_OBJECTS and stream.share >= LEAST_SHARE
        is_clear = stream.objects >= CLEAR_LEAD * view.objects(view.stands())
        if known and is_seen and is_clear and abs(stream.yaw) > MISALIGNED:
            text = f"Standing objects pass {name} at {stream.yaw / DEGREE:.0f} degrees to what its mounting says."
            yield Finding(Verdict.CHECK, text, {f"{name}.mounting": _turned(known, stream.yaw)})
        elif known is None:
            yaw = stream.yaw if is_seen else 0.0
            facing = (
                f"Its direction comes from {stream.objects} standing objects" if is_seen else "Its direction is assumed"
            )
            text = (
                f"No static transform joins the frame '{sensor.frame}' of {name} to base_link. {facing}, "
                "and its position is a guess: measure x, y and z from the middle of the rear axle, on the ground."
            )
            pose = _turned(_assumed(name, sensor, parameters, yaw), yaw)
            yield Finding(Verdict.CHECK, text, {f"{name}.mounting": pose})


def yaw_rate(evidence: Evidence, parameters: Parameters) -> Iterator[Finding]:
    rates = evidence.yaw_rates(parameters)[:, 1]
    if not len(rates):
        if not parameters.can.steering_angle:
            yield Finding(
                Verdict.CHECK, "No input gives a yaw rate, so on a bend standing objects will seem to cut in."
            )
        return
    views = _views(evidence, parameters).values()

    def support(scale: float, rival: float) -> int:
        return sum(view.objects(view.stands(1, scale) & _differ(view, scale, rival)) for view in views)

    best = max(YAW_RATE_MISTAKES, key=lambda scale: sum(view.stands(1, scale).sum() for view in views))
    # A tiny rate explains a straight road as well as the right one does, so it must also beat having none.
    is_turning = support(best, 0) >= LEAST_OBJECTS or np.percentile(np.abs(rates), 99) > FASTEST_TURN
    if is_turning and support(best, 1) >= max(LEAST_OBJECTS, CLEAR_LEAD * support(1, best)):
        text = f"The yaw rate {YAW_RATE_MISTAKES[best]}, by how {support(best, 1)} standing objects swing past."
        yield Finding(Verdict.FIXED, text, {"ego.yaw_rate_scale": round(parameters.ego.yaw_rate_scale * best, 6)})
    elif support(1, -1) >= max(LEAST_OBJECTS, CLEAR_LEAD * support(-1, 1)):
        yield Finding(Verdict.FOUND, f"The yaw rate agrees with how {support(1, -1)} standing objects swing past.")
    else:
        yield Finding(Verdict.CHECK, "Too few standing objects pass in bends to confirm the yaw rate's sign and unit.")


def radar_speeds(evidence: Evidence, parameters: Parameters) -> Iterator[Finding]:
    """A relative speed equals the rate at which the range changes, for moving objects too."""
    for name, view in _views(evidence, parameters).items():
        radar = parameters.inputs[name]
        if not isinstance(radar, RadarParameters) or len(view) < LEAST_RADAR_FLOWS:
            continue
        reported, closing = (np.sum(view.sight * one, axis=1) for one in (view.reported, view.flow))
        motions = {"relative": closing, "over_ground": np.sum(view.sight * (view.flow - view.standing_flow()), axis=1)}
        signs = (1, -1) if evidence.sensors[name].is_scan else (1,)
        fits = {(kind, sign): _agree(sign * reported, motion) for kind, motion in motions.items() for sign in signs}
        present, (kind, sign) = fits[radar.velocities, 1], max(fits, key=lambda key: fits[key].sum())
        gained, lost = (fits[kind, sign] & ~present).sum(), (present & ~fits[kind, sign]).sum()
        if fits[kind, sign].mean() < 0.5:
            text = (
                f"The speeds of {name} do not match how its objects move. Are they in m/s, and positive away from it?"
            )
            yield Finding(Verdict.CHECK, text)
        elif gained >= max(LEAST_RADAR_FLOWS, CLEAR_LEAD * lost):
            towards = (radar.doppler_sign == "towards") == (sign > 0)
            settings = {f"{name}.velocities": kind, f"{name}.doppler_sign": "towards" if towards else "away"}
            text = f"The speeds of {name} are {kind.replace('_', ' ')}{' and positive towards it' * towards}."
            yield Finding(Verdict.FIXED, text, settings)
        else:
            yield Finding(Verdict.FOUND, f"The speeds of {name} agree with how its objects move.")


def _agree(first: Floats, second: Floats) -> Mask:
    """Twice the usual tolerance, as a radar's own filter makes its speeds late."""
    return np.abs(first - second) < 2 * tolerance(second)


def _differ(view: View, scale: float, rival: float) -> Mask:
    """Where two scales of the yaw rate are far enough apart to be told from each other."""
    return norm(view.standing_flow(1, scale) - view.standing_flow(1, rival)) > 2 * tolerance(view.speed)


def _views(evidence: Evidence, parameters: Parameters) -> dict[str, View]:
    return {
        name: view_of(
            name, evidence.mounting(name, parameters) or _assumed(name, sensor, parameters), evidence, parameters
        )
        for name, sensor in evidence.sensors.items()
    }


def _assumed(name: str, sensor: Sensor, parameters: Parameters, yaw: float = 0.0) -> Placement:
    """A sensor that faces ahead, in the place where one that faces along `yaw` usually is."""
    group, ego = parameters.inputs[name], parameters.ego
    if isinstance(group, RadarParameters):
        side = np.sign(np.sin(yaw)) * ego.width / 2 * (abs(np.sin(yaw)) > 0.3)
        return Placement.planar(ego.front if np.cos(yaw) > -0.3 else -ego.rear, side, 0, RADAR_HEIGHT)
    places = np.abs(sensor.meter.flows().position).sum(0)
    is_optical = sensor.is_image or "optical" in sensor.frame or places[2] > max(places[:2])
    if isinstance(group, CameraParameters):
        return from_parameter((*CAMERA_PLACE, *(OPTICAL if is_optical else (0, 0, 0))))
    is_upside_down = bool(sensor.upwards) and np.median(sensor.upwards) < 0
    return from_parameter((0, 0, 0, np.pi * is_upside_down, 0, 0))


def _turned(mounting: Placement, yaw: float) -> tuple[float, ...]:
    rotation = Rotation.from_euler("z", yaw) * Rotation.from_matrix(mounting.rotation)
    return tuple(round(float(value), 4) + 0.0 for value in (*mounting.translation, *rotation.as_euler("xyz")))
