import contextlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planner.made_up import random_forecast

from roadcast_core.codecs.autoware import path_headings
from roadcast_core.codecs.forecast import as_stale, decode_forecast, encode_forecast, published
from roadcast_core.codecs.types import deserialize, serialize
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import from_frame, rotate, wrap
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.outputs import OutputParameters
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME_NS, PATH_TIMES, SECOND
from roadcast_runtime.outputs import FORECAST, MARKERS, OUTPUTS, PREDICTED_OBJECTS, recorded

forecasts = st.builds(random_forecast, st.integers(0, 5), st.integers(0, 10**6))


def read(output, forecast):
    return deserialize(output.encode(forecast), output.type)


def close(a, b):
    return np.allclose(a, b, rtol=0, atol=1e-4)


@pytest.mark.parametrize("output", OUTPUTS, ids=lambda output: output.topic)
@given(forecast=forecasts)
def test_bytes_equal_those_of_a_general_serialiser(output, forecast):
    assert serialize(read(output, forecast)) == output.encode(forecast)


@given(forecasts)
def test_every_field_of_the_forecast_lands_under_its_name(forecast):
    message, users, paths = read(FORECAST, forecast), forecast.scene.users, forecast.trajectories.paths
    assert message.header.stamp.sec * SECOND + message.header.stamp.nanosec == forecast.scene.stamp
    assert (message.header.frame_id, message.status) == ("base_link", forecast.status)
    assert message.scene_risk.level == forecast.risks.scene.level
    assert close(message.scene_risk.probabilities, forecast.risks.scene.probabilities)
    assert list(message.scene_risk.object_ids) == list(forecast.risks.scene.object_ids)
    ego, lane, road = message.ego, message.lane, forecast.scene.road
    assert close([ego.speed, ego.lateral_speed, ego.yaw_rate, ego.acceleration], [15, 0.1, 0.02, -0.5])
    assert close([ego.front, ego.rear, ego.width, lane.curvature], [3.6, 1.0, 1.8, road.curvature])
    assert close(np.r_[lane.centre, lane.lines, lane.measured], np.r_[road.centre, road.lines, road.measured])
    assert len(message.objects) == len(users)
    for i, o in enumerate(message.objects):
        assert (o.id, *o.uuid, o.kind, o.sources) == (users.id[i], *users.uuid[i], users.kind[i], users.sources[i])
        assert o.priority == forecast.trajectories.priority[i]
        assert close(
            [o.existence_probability, o.time_since_measured], [users.existence[i], users.time_since_measured[i]]
        )
        assert close([o.x, o.y, o.z, o.heading], [*users.position[i], users.z[i], users.heading[i]])
        assert close([o.length, o.width, o.height, o.vx, o.vy], [*users.size[i], *users.velocity[i]])
        for fields, table in ((o.cut_in, forecast.cut_ins), (o.pedestrian_risk, forecast.risks.pedestrians)):
            assert all(close(getattr(fields, name), column[i]) for name, column in table.columns().items())
        assert close(sum(path.probability for path in o.trajectories), 1)
        for m, path in enumerate(o.trajectories):
            assert close([path.probability, path.time_step], [paths.probabilities[i, m], 0.5])
            assert close(np.c_[path.x, path.y], paths.points[i, m])
            assert close(np.c_[path.sigma_x, path.sigma_y, path.rho], paths.spread[i, m])


@given(forecasts)
def test_decoding_gives_back_what_was_published(forecast):
    decoded, expected = decode_forecast(encode_forecast(forecast)), published(forecast)
    assert (decoded.stamp, decoded.status, decoded.risk.level) == (expected.stamp, expected.status, expected.risk.level)
    assert close(decoded.road.centre, expected.road.centre) and decoded.ego.speed == 15
    assert close(decoded.times, PATH_TIMES)
    used = expected.objects.probabilities > 0
    for table in ("objects", "cut_ins", "pedestrians"):
        for name, column in getattr(expected, table).columns().items():
            rows = used if name in ("points", "spread") else slice(None)
            assert close(getattr(getattr(decoded, table), name)[rows].astype(float), column[rows]), name


def test_a_stale_repeat_differs_only_in_status():
    forecast = random_forecast(3)
    assert as_stale(encode_forecast(forecast)) == encode_forecast(replace(forecast, status=Status.STALE))


@given(st.integers(0, 10**4), st.binary(min_size=4, max_size=4))
def test_a_damaged_message_is_refused_in_a_sentence(at, damage):
    data = encode_forecast(random_forecast(3))
    at %= len(data)
    with pytest.raises(RoadcastError, match="damaged"):
        decode_forecast(data[:at])
    with contextlib.suppress(RoadcastError):
        assert len(decode_forecast(data[:at] + damage + data[at + 4 :]).objects) <= 3


@given(forecasts)
def test_predicted_objects_are_in_the_map_with_twists_in_their_own_frames(forecast):
    message, scene = read(PREDICTED_OBJECTS, forecast), forecast.scene
    users, paths, yaw = scene.users, forecast.trajectories.paths, scene.map_pose[2]
    assert message.header.frame_id == "map"
    assert len(message.objects) == len(users)
    for i, o in enumerate(message.objects):
        assert list(o.object_id.uuid) == list(users.uuid[i])
        assert [(c.label, c.probability) for c in o.classification] == [(users.kind[i], 1)]
        assert close([o.shape.dimensions.x, o.shape.dimensions.y, o.shape.dimensions.z], users.size[i])
        start, twist = o.kinematics.initial_pose_with_covariance, o.kinematics.initial_twist_with_covariance.twist
        heading = 2 * np.arctan2(start.pose.orientation.z, start.pose.orientation.w)
        assert close(wrap(heading - yaw - users.heading[i]), 0)
        assert close(start.pose.position.z, 40 + users.z[i])
        assert close(rotate(np.array([twist.linear.x, twist.linear.y]), heading), rotate(users.velocity[i], yaw))
        ego_x = np.array([np.cos(yaw), np.sin(yaw)])
        assert close(ego_x @ start.covariance.reshape(6, 6)[:2, :2] @ ego_x, users.position_sigma[i, 0] ** 2)
        assert close(sum(path.confidence for path in o.kinematics.predicted_paths), 1)
        for m, path in enumerate(o.kinematics.predicted_paths):
            assert (path.time_step.sec, path.time_step.nanosec) == (0, SECOND // 2)
            in_map = from_frame(paths.points[i, m].astype(float), scene.map_pose[:3])
            assert close([(pose.position.x, pose.position.y) for pose in path.path], in_map)


def test_a_path_points_along_its_travel_unless_it_stands_or_reverses():
    north = np.c_[0 * PATH_TIMES, PATH_TIMES]
    jitter = np.random.default_rng(0).normal(0, 0.02, north.shape)
    points = np.array([[5 * north], [jitter], [-2 * north], [5 * np.minimum(north, 2)]])
    headings = path_headings(points, np.array([1.4, 0.3, 1.5, 1.4]))[:, 0]
    assert close(headings[:, 0], [1.4, 0.3, 1.5, 1.4])
    assert close(headings[:, 1:], np.array([np.pi / 2, 0.3, np.pi / 2, np.pi / 2])[:, None])


@given(forecasts)
def test_markers_are_what_rviz_accepts(forecast):
    clear, *markers = read(MARKERS, forecast).markers
    assert clear.action == 3
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    for marker in markers:
        assert marker.text or (len(marker.points) == len(marker.colors) > 0 and len(marker.points) % 2 == 0)
    assert sum(len(m.points) for m in markers if m.ns == "boxes") == 24 * len(forecast.scene.users)
    assert sum(m.text.startswith("CUT-IN") for m in markers) == forecast.cut_ins.warning.sum()


@pytest.mark.parametrize(
    ("localised", "markers", "status", "expected"),
    [
        (True, False, Status.OK, [25, 25, 10]),
        (True, False, Status.STALE, [25, 0, 10]),
        (False, False, Status.OK, [25, 0, 0]),
        (False, True, Status.OK, [25, 0, 10]),
    ],
)
def test_messages_in_one_second_of_replay(localised, markers, status, expected):
    forecast, parameters = random_forecast(1), Parameters(output=OutputParameters(markers=markers))
    scenes = [replace(forecast.scene, stamp=7 + k * FRAME_NS, localised=localised) for k in range(25)]
    written = [o for scene in scenes for o, _ in recorded(replace(forecast, scene=scene, status=status), parameters)]
    assert [written.count(output) for output in OUTPUTS] == expected
