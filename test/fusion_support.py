"""Builds and edits streams of arrivals for fusion's tests."""

from dataclasses import replace

import numpy as np

from drive_logs.drive import START_STAMP
from roadcast_core.geometry import norm, to_frame
from roadcast_core.measurements import Arrival, Stamped
from roadcast_core.parameters.loading import from_flat
from roadcast_core.timebase import SECOND
from scene_fusion.fusion import Fusion


def stamp(t):
    return START_STAMP + round(t * SECOND)


def seconds(ns):
    return (ns - START_STAMP) / SECOND


def at(name, measurement):
    return Arrival(measurement.stamp, name, measurement)


def fuse(arrivals, **settings):
    """(scenes, each input's health at the end). Settings are spelled with __ for the dot."""
    fusion = Fusion(from_flat({name.replace("__", "."): value for name, value in settings.items()}))
    arrivals = sorted(arrivals, key=lambda arrival: arrival.time)
    scenes = [scene for arrival in arrivals for scene in fusion.push(arrival)] + fusion.finish()
    return scenes, {health.name: health for health in fusion.health(arrivals[-1].time)}


def edited(arrivals, name, edit):
    """`edit` takes each measurement of one input and returns another, or None to lose it."""
    for arrival in arrivals:
        measurement = edit(arrival.measurement) if arrival.input == name else arrival.measurement
        if measurement is not None:
            yield replace(arrival, measurement=measurement)


def with_boxes(arrivals, name, edit):
    return edited(arrivals, name, lambda found: replace(found, boxes=edit(found.boxes, seconds(found.stamp))))


def delayed(arrivals, name, delay):
    return [replace(a, time=a.time + round(delay * SECOND)) if a.input == name else a for a in arrivals]


def shifted(arrivals, arrival_by, stamp_by):
    for arrival in arrivals:
        measurement = arrival.measurement
        if isinstance(measurement, Stamped):
            measurement = replace(measurement, stamp=measurement.stamp + round(stamp_by * SECOND))
        yield Arrival(arrival.time + round(arrival_by * SECOND), arrival.input, measurement)


def errors(drive, scene):
    """For each of the drive's road users, how far the nearest track is from it."""
    t = drive.time_of(scene.stamp)
    truth = to_frame(drive.position_at(t), drive.ego_at(t))
    return norm(truth[:, None] - scene.users.position).min(1, initial=np.inf)


def ids(scenes):
    return {int(id_) for scene in scenes for id_ in scene.users.id}


def same(first, second):
    return len(first) == len(second) and all(
        a.status == b.status and np.array_equal(a.users.positions, b.users.positions)
        for a, b in zip(first, second, strict=True)
    )
