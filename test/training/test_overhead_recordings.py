import numpy as np
import pytest

from drive_logs.datasets import citr, dut, eth_ucy, vru
from drive_logs.datasets.overhead import Passage, watched
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import direction, norm
from roadcast_core.scene import Kind


@pytest.mark.parametrize("source", [eth_ucy, dut, citr, vru])
def test_people_walk_at_walking_speed_and_some_clips_are_held_out(data, source):
    drives = list(source.drives(data))
    steps = [np.diff(drive.position[:, drive.kind == Kind.PEDESTRIAN], axis=0) / drive.t[1] for drive in drives]
    speeds = np.concatenate([norm(step).ravel() for step in steps])
    assert 0.9 < np.median(speeds[speeds > 0.5]) < 1.6
    assert 0.1 < np.mean([source.held_out(drive.name) for drive in drives]) < 0.3


def test_duts_cars_point_where_they_drive(data):
    drive = next(dut.drives(data))
    moves = (drive.position[24:] - drive.position[:-24])[:, drive.kind == Kind.CAR]
    slip = direction(moves) - drive.heading[12:-12, drive.kind == Kind.CAR]
    assert np.cos(slip[norm(moves) > 1]).mean() > 0.95


@pytest.mark.parametrize("source", [eth_ucy, dut, citr, vru])
def test_a_missing_set_is_named(tmp_path, source):
    with pytest.raises(RoadcastError, match=source.__name__.rpartition(".")[2]):
        next(source.drives(tmp_path))


def test_gaps_are_bridged_and_absence_is_nan():
    gappy = Passage(Kind.PEDESTRIAN, np.array([5.0, 7.0]), np.array([[0.0, 0], [2, 0]]))
    late = Passage(Kind.CAR, np.array([7.0, 8.0]), np.array([[9.0, 0], [8, 0]]))
    x = watched("two", [gappy, late], rate=1).position[..., 0]
    np.testing.assert_array_equal(x.T, [[0, 1, 2, np.nan], [np.nan, np.nan, 9, 8]])
