from dataclasses import replace

import numpy as np
import pytest

from drive_logs.scripted import cut_in
from drive_logs.sensors import sense
from roadcast_core.combine import combine, constant_velocity
from roadcast_core.predictions import CutIns, Intent, Trajectories
from roadcast_core.track_memory import TrackMemory
from scene_fusion.fusion import track


@pytest.fixture(scope="module")
def scene():
    scene = list(track(sense(cut_in())))[50]
    return replace(scene, users=scene.users.take(scene.neighbour_side == 1))


def intent(probability, warning):
    probabilities = np.zeros((1, 4), np.float32)
    probabilities[0, [Intent.LEFT_KEEP, Intent.LEFT_CUT_IN]] = 1 - probability, probability
    return CutIns(np.array([True]), probabilities, np.array([warning]), np.array([2.0], np.float32))


def offered(scene):
    paths = constant_velocity(scene.users)
    paths.probabilities[0, :3] = 0.6, 0.3, 0.1
    paths.points[0, 2, 1:, 1] = 0
    paths.cut_in_mode[0] = 2
    return Trajectories(np.ones(1, np.uint8), paths)


def test_the_lane_change_takes_the_cut_in_probability_and_the_rest_share_what_is_left(scene):
    paths = combine(scene, intent(0.4, False), offered(scene))[1].paths
    assert np.allclose(sorted(paths.probabilities[0, :3]), [0.2, 0.4, 0.4])
    assert paths.points[0, paths.cut_in_mode[0], -1, 1] == 0


@pytest.mark.parametrize("stage_answered", [True, False])
def test_a_warned_cut_in_is_the_likeliest_path_even_at_a_low_probability(scene, stage_answered):
    paths = combine(scene, intent(0.1, True), offered(scene) if stage_answered else None)[1].paths
    assert paths.probabilities[0, 0] > 0.5
    assert np.isclose(paths.probabilities.sum(), 1)
    assert abs(paths.points[0, 0, -1, 1]) < 0.1


def test_with_no_answers_everyone_keeps_their_velocity(scene):
    cut_ins, trajectories = combine(scene, None, None)
    assert not cut_ins.valid.any()
    assert np.allclose(trajectories.paths.points[0, 0, -1], scene.users.position[0] + (5 * 19.6, 0), atol=0.1)


def test_track_memory_follows_ids_and_forgets_when_tracks_start_afresh(scene):
    memory = TrackMemory(-1.0)
    memory.store(scene, np.array([[7.0]]))
    assert memory.recall(scene).tolist() == [[7]]
    assert memory.recall(replace(scene, users=replace(scene.users, id=scene.users.id + 1))).tolist() == [[-1]]
    assert memory.recall(replace(scene, epoch=scene.epoch + 1)).tolist() == [[-1]]
