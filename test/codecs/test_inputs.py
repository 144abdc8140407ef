"""The hand-written decoders against bytes that `rosbags` wrote."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadcast_core import measurements as m
from roadcast_core.codecs.inputs import INPUT_TYPES, decoder, subscriptions, type_names
from roadcast_core.codecs.inputs.encoding import encode
from roadcast_core.codecs.types import deserialize, message, serialize, typestore
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Kind, Source

PARAMETERS = load_parameters(None, ["can.dbc=any.dbc"])
STAMP = 1_700_000_000_123_456_789


def boxes(count, rng):
    yaw, spread = rng.uniform(-3, 3, count), rng.normal(size=(2, count, 3, 3))
    position_covariance, velocity_covariance = spread @ spread.transpose(0, 1, 3, 2)
    return m.Boxes(
        position=rng.normal(0, 30, (count, 3)),
        forward=np.stack([np.cos(yaw), np.sin(yaw), 0 * yaw], 1),
        velocity=rng.normal(0, 10, (count, 3)),
        size=rng.uniform(0.5, 5, (count, 3)),
        position_covariance=position_covariance,
        velocity_covariance=velocity_covariance,
        kind=rng.integers(0, 8, count).astype(np.uint8),
        score=rng.random(count),
        uuid=rng.integers(0, 256, (count, 16)).astype(np.uint8),
    )


def examples(count=3, frame="base_link", seed=0):
    """(input, measurement) of every kind, holding only what its message can carry."""
    rng, head = np.random.default_rng(seed), (STAMP, frame)
    full, bare = boxes(count, rng), m.Boxes.at(np.zeros((count, 3)))
    by_camera = replace(full, velocity=bare.velocity, velocity_covariance=bare.velocity_covariance, uuid=bare.uuid)
    pixels = rng.uniform(0, 900, (2, count, 2))
    mounting = m.Mounting(frame, "radar", rng.random(3), rng.random(4))
    return [
        ("twist", m.Twist(*head, 20.0, 0.1, -0.02)),
        ("odometry", m.Odometry(*head, np.array([5e4, 7e4, -2.5, 9]), m.Twist(STAMP, m.BASE_LINK, 3.0, 0.2, 0.1))),
        ("imu", m.Imu(*head, rng.random(3), rng.random(3))),
        ("can", m.CanFrame(*head, 0x18FEF100, True, bytes(range(count)))),
        ("radar", m.Detections(*head, Source.RADAR, replace(full, forward=bare.forward, score=bare.score))),
        ("radar", m.RadarReturns(*head, full.position, full.score)),
        ("camera", m.Detections(*head, Source.CAMERA, by_camera)),
        ("camera_2d", m.ImageBoxes(*head, *pixels, full.kind, full.score)),
        ("camera_2d", m.CameraInfo(*head, np.array([[700.0, 0, 600], [0, 710, 180], [0, 0, 1]]))),
        ("tracked_objects", m.Detections(*head, Source.TRACKER, full)),
        ("lanes", m.LaneLines(*head, np.arange(count) - 2, rng.random((count, 4)), full.score * 80, full.score)),
        ("plan", m.Plan(*head, STAMP + np.arange(count), full.position[:, :2])),
        ("signals", m.Signals(STAMP, "", np.arange(count) + 2**40)),
        ("tf_static", m.Mountings((mounting,) * count)),
    ]


def assert_same(found, expected):
    if is_dataclass(expected):
        assert type(found) is type(expected), found
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-4)
    else:
        assert np.array_equal(found, expected)


def wire_form(name, measurement):
    return encode(m.Arrival(0, name, measurement), PARAMETERS)[1:]


def example_message(type_name):
    return next(
        deserialize(data, kind) for kind, data in (wire_form(*pair) for pair in examples()) if kind == type_name
    )


def decoded(name, value, *settings):
    return decoder(name, value.__msgtype__, load_parameters(None, ["can.dbc=any.dbc", *settings]))(serialize(value))


@given(st.integers(0, 5), st.text("abcé_", max_size=9), st.integers(0, 99), st.booleans())
def test_round_trip_at_every_alignment_and_byte_order(count, frame, seed, little_endian):
    for name, measurement in examples(count, frame, seed):
        type_name, data = wire_form(name, measurement)
        data = bytes(typestore().serialize_cdr(deserialize(data, type_name), type_name, little_endian=little_endian))
        padded = data + bytes(-len(data) % 4)  # as DDS delivers it
        assert_same(decoder(name, type_name, PARAMETERS)(padded), measurement)


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 2**32))
def test_damaged_bytes_never_raise(seed):
    rng = np.random.default_rng(seed)
    for name, measurement in examples():
        type_name, data = wire_form(name, measurement)
        decode = decoder(name, type_name, PARAMETERS)
        assert isinstance(decode(data[: rng.integers(len(data))]), m.Undecodable)
        assert isinstance(decode(data + bytes(16)), m.Undecodable)
        for _ in range(5):
            noisy = np.frombuffer(data, np.uint8).copy()
            noisy[rng.integers(len(data), size=6)] = rng.choice([0, 127, 255], 6)
            assert isinstance(decode(noisy.tobytes()), m.Measurement | None)


def test_every_input_has_a_decoder_for_each_of_its_types():
    settings = ["can.dbc=a", "can_radar.dbc=b", "extra_radars.l.topic=/l", "extra_cameras.r.topic=/r"]
    parameters = load_parameters(None, settings)
    pairs = [(one.input, type_name) for one in subscriptions(parameters) for type_name in one.types]
    assert {type_name for _, type_name in pairs} == INPUT_TYPES
    assert all(isinstance(decoder(*pair, parameters)(b""), m.Undecodable) for pair in pairs)


def test_type_parameter_narrows_the_choice():
    [twist, *_] = subscriptions(load_parameters(None, ["twist.type=nav_msgs/Odometry"]))
    assert twist.types == (type_names.ODOMETRY,)
    with pytest.raises(RoadcastError, match=r"twist\.type cannot be"):
        subscriptions(load_parameters(None, ["twist.type=std_msgs/String"]))


def test_twist_input_takes_four_types():
    odometry = example_message(type_names.ODOMETRY)
    report = message(type_names.VELOCITY_REPORT, odometry.header, 3.0, 0.2, 0.1)
    for value in (odometry, report, message(type_names.TWIST_WITH_COVARIANCE, odometry.header, odometry.twist)):
        twist = decoded("twist", value)
        assert (twist.stamp, twist.vx, twist.vy, twist.yaw_rate) == (STAMP, *map(pytest.approx, (3.0, 0.2, 0.1)))


@pytest.mark.parametrize("flag", ["is_error", "is_rtr"])
def test_can_error_and_remote_frames_are_ignored(flag):
    assert decoded("can", replace(example_message(type_names.CAN_FRAME), **{flag: True})) is None


def test_imu_without_a_gyro_gives_no_yaw_rate():
    imu = replace(example_message(type_names.IMU), angular_velocity_covariance=np.full(9, -1.0))
    found = decoded("imu", imu)
    assert np.isnan(found.angular_velocity).all() and np.isfinite(found.acceleration).all()


def labelled(*labels):
    array = example_message(type_names.DETECTIONS_3D)
    first = array.detections[0]

    def result(label, score):
        return replace(first.results[0], hypothesis=message("vision_msgs/msg/ObjectHypothesis", label, score))

    return replace(array, detections=[replace(first, results=[result(*pair) for pair in pairs]) for pairs in labels])


def test_best_hypothesis_wins_and_none_is_an_unknown_object():
    found = decoded("camera", labelled([("car", 0.2), ("Truck", 0.7), ("bus", 0.1)], [])).boxes
    assert (found.kind.tolist(), found.score.tolist()) == ([Kind.TRUCK, Kind.UNKNOWN], [0.7, 1.0])


@pytest.mark.parametrize(
    ("class_map", "labels", "kinds", "unmapped"),
    [
        ("", ["person", "traffic light", "dog", "2"], [Kind.PEDESTRIAN, Kind.ANIMAL, Kind.UNKNOWN], ("2",)),
        ("coco", ["0", "2", "9", "7", "79", "80"], [Kind.PEDESTRIAN, Kind.CAR, Kind.TRUCK, Kind.UNKNOWN], ("80",)),
        ("coco91", ["1", "3", "18", "90"], [Kind.PEDESTRIAN, Kind.CAR, Kind.ANIMAL], ()),
        ("coco, 2=Bus, PKW=car, cone=ignore", ["2", "pkw", "cone"], [Kind.BUS, Kind.CAR], ()),
    ],
)
def test_class_map(class_map, labels, kinds, unmapped):
    found = decoded("camera", labelled(*([(label, 0.9)] for label in labels)), f"camera.class_map={class_map}")
    assert (found.boxes.kind.tolist(), found.unmapped_labels) == (kinds, unmapped)


def test_bad_class_map_is_refused():
    with pytest.raises(RoadcastError, match=r"camera\.class_map cannot hold '3=lorry'"):
        decoded("camera", labelled(), "camera.class_map=3=lorry")


def test_detector_ids_stay_distinct_and_an_empty_one_is_zero():
    array = labelled([], [], [], [])
    names = ["", "7", "a-long-common-prefix-1", "a-long-common-prefix-2"]
    array.detections = [replace(one, id=name) for one, name in zip(array.detections, names, strict=True)]
    uuid = decoded("camera", array).boxes.uuid
    assert not uuid[0].any() and len(np.unique(uuid, axis=0)) == 4


def tracked_car(speed, availability):
    """At the origin, facing along y."""
    objects = example_message(type_names.TRACKED_OBJECTS)
    del objects.objects[1:]
    kinematics = objects.objects[0].kinematics
    kinematics.pose_with_covariance.pose.position = message("geometry_msgs/msg/Point", 0, 0, 0)
    kinematics.pose_with_covariance.pose.orientation = message("geometry_msgs/msg/Quaternion", 0, 0, 1, 1)
    kinematics.twist_with_covariance.twist.linear = message("geometry_msgs/msg/Vector3", speed, 0, 0)
    kinematics.orientation_availability = availability
    return objects


@pytest.mark.parametrize(("speed", "availability", "facing"), [(9, 2, 1), (-9, 2, 1), (-9, 1, -1), (9, 0, np.nan)])
def test_tracked_twist_is_in_the_objects_own_frame(speed, availability, facing):
    found = decoded("tracked_objects", tracked_car(speed, availability)).boxes
    np.testing.assert_allclose(found.velocity, [[0, speed, 0]], atol=1e-9)
    np.testing.assert_allclose(found.forward[0, 1], facing)


def test_tracked_polygon_becomes_its_bounding_box():
    objects = tracked_car(0, 2)
    corners = [message("geometry_msgs/msg/Point32", x, y, 0) for x, y in ((0, -1), (4, -1), (4, 1))]
    objects.objects[0].shape.type, objects.objects[0].shape.footprint.points = 2, corners
    objects.objects[0].classification = []
    found = decoded("tracked_objects", objects).boxes
    np.testing.assert_allclose([*found.size[0, :2], *found.position[0, :2]], [4, 2, 0, 2], atol=1e-9)


def point_cloud(doppler_name):
    layout = np.dtype({"names": ["x", "y", "z", doppler_name], "formats": ["<f4"] * 3 + ["<f8"], "itemsize": 24})
    points = np.array([(10, 1, 0.5, -3), (20, -2, 0, 4)], layout)
    columns = [
        message("sensor_msgs/msg/PointField", name, offset, 7 + (kind.itemsize == 8), 1)
        for name, (kind, offset) in layout.fields.items()
    ]
    header, data = example_message(type_names.IMU).header, np.frombuffer(points.tobytes(), np.uint8)
    return message(type_names.POINT_CLOUD, header, 1, 2, columns, False, 24, 48, data, True)


def test_point_cloud_needs_a_doppler_field():
    expected = m.RadarReturns(STAMP, "base_link", np.array([[10, 1, 0.5], [20, -2, 0]]), np.array([-3.0, 4]))
    assert_same(decoded("radar", point_cloud("Range_Rate")), expected)
    assert_same(decoded("radar", point_cloud("vel"), "radar.doppler_field=vel"), expected)
    assert "has x, y, z, intensity" in decoded("radar", point_cloud("intensity")).reason
    assert isinstance(decoded("radar", replace(point_cloud("doppler"), width=3)), m.Undecodable)


def test_camera_info_falls_back_to_k():
    info = replace(example_message(type_names.CAMERA_INFO), p=np.zeros(12))
    assert decoded("camera_2d", info).projection[1, 1] == 710
    assert "not calibrated" in decoded("camera_2d", replace(info, k=np.zeros(9))).reason


def test_only_a_lit_red_or_amber_without_a_green_arrow_says_stop():
    lights = example_message(type_names.TRAFFIC_LIGHTS)
    [red] = lights.traffic_light_groups[0].elements
    amber, arrow, dark = replace(red, color=2), replace(red, color=3, shape=2), replace(red, status=1)
    lights.traffic_light_groups = [
        message("autoware_perception_msgs/msg/TrafficLightGroup", number, elements, [])
        for number, elements in enumerate([[red], [amber], [red, arrow], [dark], []])
    ]
    assert decoded("signals", lights).stop_ids.tolist() == [0, 1]
