import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from roadcast_core.geometry import from_arc, from_frame, norm, to_arc, to_frame, wrap
from roadcast_core.road import STATIONS, Road

metres = st.floats(-100, 100)
curvatures = st.floats(-0.02, 0.02)


@given(metres, metres, metres, metres, st.floats(-7, 7))
def test_a_change_of_frame_keeps_distances_and_can_be_undone(x, y, pose_x, pose_y, yaw):
    point, pose = np.array([x, y]), np.array([pose_x, pose_y, yaw])
    local = to_frame(point, pose)
    assert np.isclose(norm(local), norm(point - pose[:2]), atol=1e-9)
    assert np.allclose(from_frame(local, pose), point)


@given(st.floats(-50, 50))
def test_wrapping_keeps_the_direction(angle):
    wrapped = wrap(np.array(angle))
    assert abs(wrapped) <= np.pi
    assert np.isclose(np.exp(1j * wrapped), np.exp(1j * angle))


@given(metres, st.floats(-20, 20), curvatures)
def test_arc_coordinates_can_be_undone(along, offset, curvature):
    assert np.allclose(to_arc(from_arc(np.array(along), offset, curvature), curvature), (along, offset), atol=1e-6)


def test_a_positive_curvature_turns_left():
    assert np.allclose(from_arc(np.array(25 * np.pi), 2.0, 1 / 50), (48, 50))


@given(metres, st.floats(-8, 8), curvatures, st.floats(-0.05, 0.05))
def test_lane_coordinates_can_be_undone(along, offset, curvature, slope):
    road = Road(curvature, slope * STATIONS, np.array([5.0, 2, -2, -5]), np.ones(4, bool))
    assert np.allclose(road.to_lane(road.from_lane(np.array(along), offset)), (along, offset), atol=1e-6)


def test_lanes_are_numbered_positive_to_the_left():
    assert Road.corridor(0, 3.5).lane_of(np.array([6, 3, 0, -3, -6.0])).tolist() == [2, 1, 0, -1, -2]
