"""Mountings, and the kinds of object input beyond radar tracks and 3D boxes."""

from dataclasses import replace

import numpy as np
import pytest
from fusion_support import at, edited, errors, fuse, ids, stamp, with_boxes
from scipy.spatial.transform import Rotation

from drive_logs.scripted import on_a_bend, steady, straight_road
from drive_logs.sensors import RADAR_X, SensorSetup, sense
from roadcast_core.geometry import norm
from roadcast_core.measurements import (
    BASE_LINK,
    MAP,
    Arrival,
    Boxes,
    CameraInfo,
    Detections,
    ImageBoxes,
    Mounting,
    Mountings,
    RadarReturns,
)
from roadcast_core.scene import Kind, Source, Status

DRIVE = straight_road(3, 10, [steady(Kind.CAR, 25, 3.6, 12), steady(Kind.PEDESTRIAN, 45, -4, 0, 0.5)])
RADAR_ONLY, CAMERA_ONLY = SensorSetup(camera=False), SensorSetup(radar=False)
BLIND = SensorSetup(radar=False, camera=False)
OPTICAL = Rotation.from_euler("xyz", (-np.pi / 2, 0, -np.pi / 2))


def mounted(*poses):
    chain = tuple(Mounting(parent, child, np.array(xyz, float), turn.as_quat()) for parent, child, xyz, turn in poses)
    return Arrival(stamp(0), "tf_static", Mountings(chain))


def seen_from(found, frame, origin, turn):
    back, boxes = turn.inv().as_matrix().T, found.boxes
    moved = replace(
        boxes, position=(boxes.position - origin) @ back, forward=boxes.forward @ back, velocity=boxes.velocity @ back
    )
    return replace(found, frame=frame, boxes=moved)


def test_boxes_in_an_optical_frame_at_the_end_of_a_chain():
    yawed = Rotation.from_euler("z", 0.3)
    chain = mounted(
        ("footprint", BASE_LINK, (0, 0, 0.3), Rotation.identity()),
        ("footprint", "/camera", (1.5, 0.2, 1.7), yawed),
        ("camera", "optical", (0, 0, 0), OPTICAL),
    )
    arrivals = edited(
        sense(DRIVE, CAMERA_ONLY), "camera", lambda m: seen_from(m, "optical", (1.5, 0.2, 1.4), yawed * OPTICAL)
    )
    scene = fuse([chain, *arrivals])[0][-1]
    assert errors(DRIVE, scene).max() < 0.02
    assert scene.users.heading[scene.users.is_vehicle] == pytest.approx(0, abs=0.01)
    assert np.allclose(scene.users.z, 0.8)


def test_a_second_radar_with_its_own_mounting_joins_the_same_track():
    turn = Rotation.from_euler("z", 0.6)
    front = list(sense(DRIVE, RADAR_ONLY))
    corner = [
        at("extra_radars.left", seen_from(a.measurement, "left", (-0.3, 0.8, 0), turn))
        for a in front
        if a.input == "radar"
    ]
    settings = {
        "extra_radars__left__topic": "/left",
        "extra_radars__left__mounting": (RADAR_X - 0.3, 0.8, 0, 0, 0, 0.6),
    }
    for arrivals in (front + corner, [a for a in front if a.input != "radar"] + corner):
        scenes, _ = fuse(arrivals, **settings)
        assert len(ids(scenes)) == 1
        assert np.allclose(scenes[-1].users.velocity, (12, 0), atol=0.05)


def test_speeds_over_ground_are_not_compensated_twice():
    arrivals = with_boxes(sense(DRIVE, RADAR_ONLY), "radar", lambda b, _: replace(b, velocity=b.velocity + (10, 0, 0)))
    assert np.allclose(fuse(arrivals, radar__velocities="over_ground")[0][-1].users.velocity, (12, 0), atol=0.05)


def test_a_sensor_without_a_mounting_is_refused_not_guessed():
    scenes, health = fuse(a for a in sense(DRIVE) if a.input != "tf_static")
    assert scenes[-1].status == Status.DEGRADED
    assert set(scenes[-1].users.sources) == {Source.CAMERA}
    assert "radar.mounting" in health["radar"].problem


def test_a_radial_speed_alone_does_not_pull_a_roadside_object_into_the_lane():
    def radial(boxes, _):
        sight = boxes.position / np.linalg.norm(boxes.position, axis=1, keepdims=True)
        return replace(boxes, velocity=sight * (boxes.velocity * sight).sum(1, keepdims=True))

    drive = straight_road(2, 25, [steady(Kind.UNKNOWN, 70, -6, 0)])
    scenes, _ = fuse(with_boxes(sense(drive, RADAR_ONLY), "radar", radial))
    assert max(norm(scene.users.velocity).max(initial=0) for scene in scenes) < 0.2


@pytest.mark.parametrize(("sign", "setting"), [(1, "away"), (-1, "towards")])
def test_raw_returns_are_clustered_into_near_faces(sign, setting):
    drive = straight_road(3, 10, [steady(Kind.CAR, 25, 0, 12), steady(Kind.CAR, 26, 3.6, 8)])
    rng = np.random.default_rng(0)

    def returns(found):
        spread = np.c_[np.tile([-2.25, -2.0, -1.2], 2), rng.uniform(-0.4, 0.4, 6), np.zeros(6)]
        if not len(found.boxes):
            return RadarReturns(found.stamp, found.frame, np.full((1, 3), 50.0), np.array([np.nan]))
        points, velocity = np.repeat(found.boxes.position, 3, 0) + spread, np.repeat(found.boxes.velocity, 3, 0)
        return RadarReturns(found.stamp, found.frame, points, sign * (points * velocity).sum(1) / norm(points))

    scenes, _ = fuse(edited(sense(drive, RADAR_ONLY), "radar", returns), radar__doppler_sign=setting)
    assert len(ids(scenes)) == 2
    assert errors(drive, scenes[-1]).max() < 0.4
    assert np.allclose(sorted(scenes[-1].users.velocity[:, 0]), (8, 12), atol=0.2)


def image_arrivals():
    intrinsics = np.array([[1000.0, 0, 960], [0, 1000, 540], [0, 0, 1]])
    yield mounted((BASE_LINK, "optical", (1.5, 0, 1.4), OPTICAL))
    for ns, centres in zip(DRIVE.stamps.tolist(), DRIVE.relative, strict=True):
        depth = centres[:, 0] - DRIVE.size[:, 0] / 2 - 1.5
        size = 1000 * np.c_[DRIVE.size[:, 1], (1.5, 1.7)] / depth[:, None]
        centre = np.c_[960 - 1000 * centres[:, 1] / (centres[:, 0] - 1.5), 540 + 1400 / depth - size[:, 1] / 2]
        yield at("camera_2d", CameraInfo(ns, "optical", intrinsics))
        yield at("camera_2d", ImageBoxes(ns, "optical", centre, size, DRIVE.kind, np.full(2, 0.9)))


def test_image_boxes_are_projected_to_the_ground():
    scene = fuse([*sense(DRIVE, BLIND), *image_arrivals()])[0][-1]
    assert errors(DRIVE, scene).max() < 0.3
    assert sorted(scene.users.kind) == [Kind.CAR, Kind.PEDESTRIAN]


def test_image_boxes_without_calibration_or_an_optical_frame_are_refused():
    uncalibrated = [a for a in image_arrivals() if not isinstance(a.measurement, CameraInfo)]
    assert "CameraInfo" in fuse([*sense(DRIVE, BLIND), *uncalibrated])[1]["camera_2d"].problem
    _, health = fuse([*sense(DRIVE, BLIND), *image_arrivals()], camera_2d__mounting=(1.5, 0, 1.4, 0, 0, 0))
    assert "optical frame" in health["camera_2d"].problem


def test_another_trackers_objects_in_the_map_frame_keep_their_ids():
    drive = on_a_bend(straight_road(3, 10, [steady(Kind.CAR, 25, 0, 12)]), 40)
    drive = replace(drive, ego=drive.ego + (81_234.5, 49_876.5, 0), position=drive.position + (81_234.5, 49_876.5))
    uuid = np.arange(16, dtype=np.uint8)[None] + 100
    objects = []
    for ns, position, heading in zip(drive.stamps.tolist(), drive.position, drive.heading[:, 0], strict=True):
        forward = np.array([[np.cos(heading), np.sin(heading), 0]])
        boxes = replace(
            Boxes.at(np.c_[position, 0.8]), forward=forward, velocity=12 * forward, kind=drive.kind, uuid=uuid
        )
        objects.append(at("tracked_objects", Detections(ns, MAP, Source.TRACKER, boxes)))
    scenes, _ = fuse([*sense(drive, replace(BLIND, localised=True, lanes=False)), *objects])
    assert all(np.array_equal(scene.users.uuid, uuid) for scene in scenes)
    assert errors(drive, scenes[-1]).max() < 0.05
    assert np.allclose(scenes[-1].map_pose[:3], drive.ego[-1])
    assert (
        "no localisation" in fuse([*sense(drive, replace(BLIND, lanes=False)), *objects])[1]["tracked_objects"].problem
    )
