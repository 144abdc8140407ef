from dataclasses import replace

import numpy as np
import pytest
import torch

from drive_logs.datasets import eth_ucy
from drive_logs.scripted import crowd, on_a_bend, steady, straight_road
from drive_logs.sensors import sense
from model_training.futures import with_futures
from model_training.pedestrians.benchmark import windows
from model_training.pedestrians.design import COMPARED, Design
from model_training.pedestrians.evaluate import evaluate
from model_training.pedestrians.fitting import fit, predict
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.public_data import STEADY_MOVERS, Viewing
from model_training.pedestrians.samples import Samples
from model_training.pedestrians.scoring import scored
from model_training.pedestrians.storage import restore, save
from model_training.pedestrians.train import train
from model_training.request import Request
from model_training.tracking import TrackedFrame
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import norm
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind
from roadcast_core.timebase import PATH_TIMES
from roadcast_runtime.bag_inputs import write_arrivals
from scene_fusion.fusion import track
from trajectory_prediction.pedestrians.features import NOBODY
from trajectory_prediction.pedestrians.predictor import PedestrianPredictor, load_model


@pytest.fixture(scope="module")
def samples():
    return STEADY_MOVERS.samples([crowd(10, 7)], Viewing(noise=0.1), 10, np.random.default_rng(0))


def using(path):
    return Parameters(pedestrians={"model": str(path)})


def assert_onnx_matches(parameters, network, samples):
    for exported, trained in zip(load_model(parameters).run(samples.inputs), predict(network, samples), strict=True):
        np.testing.assert_allclose(exported, trained, atol=2e-4)


def test_the_shipped_onnx_matches_its_weights_in_pytorch(samples):
    assert_onnx_matches(Parameters(), restore(Parameters()), samples)


@pytest.mark.parametrize("choice", COMPARED)
def test_each_design_learns_exports_and_runs_in_the_stage(choice, samples, tmp_path):
    torch.manual_seed(0)
    network = SocialLstm(Design(width=32).varied(*choice))
    stopping = replace(samples, future=samples.future * 0.6)
    before = scored(network, stopping).errors[:, 0].mean()
    fit(network, stopping, np.ones(len(samples)), 40)
    assert scored(network, stopping).errors[:, 0].mean() < before / 3

    parameters = using(save(network, tmp_path))
    assert_onnx_matches(parameters, network, samples)
    scene = list(track(sense(crowd(4, 0.4))))[-1]
    paths = PedestrianPredictor(parameters).predict(scene, np.flatnonzero(scene.users.is_vulnerable))
    assert ((paths.probabilities > 0).sum(1) == network.design.modes).all()


@pytest.mark.parametrize("interaction", ["grid", "attention"])
def test_an_interaction_reads_neighbours_but_not_empty_slots(interaction, samples):
    torch.manual_seed(0)
    network, empty = SocialLstm(Design(interaction=interaction)), (samples.neighbour_kinds == NOBODY)[..., None, None]

    def change(slots):
        moved = replace(samples, neighbour_tracks=samples.neighbour_tracks + slots)
        return abs(predict(network, moved)[1] - predict(network, samples)[1]).max()

    assert change(empty) < 1e-6
    assert change(~empty) > 1e-4


def test_scores_call_a_mixture_honest_about_its_own_draws(samples):
    network, rng = restore(Parameters()), np.random.default_rng(0)
    many = Samples.stacked([samples] * 40)
    probabilities, points, spread = predict(network, many)
    drawn = np.arange(len(many)), (probabilities.cumsum(1)[:, :-1] < rng.random((len(many), 1))).sum(1)
    (a, b), (sigma_x, sigma_y, rho) = rng.normal(size=(2, len(many), 1)), np.moveaxis(spread[drawn], -1, 0)
    future = points[drawn] + np.stack([sigma_x * a, sigma_y * (rho * a + np.sqrt(1 - rho**2) * b)], -1)
    region = scored(network, replace(many, future=future.astype(np.float32))).region
    assert [(region < 0.5).mean(), (region < 0.9).mean()] == pytest.approx([0.5, 0.9], abs=0.05)


def test_staged_clips_do_not_see_each_other():
    clips = [straight_road(6, 0, [steady(Kind.PEDESTRIAN, 0, 0, 1.5)])] * 64
    staged = STEADY_MOVERS.samples(clips, Viewing(), 10, np.random.default_rng(0))
    assert (staged.neighbour_kinds == NOBODY).all()
    assert np.median(norm(staged.future[:, 5])) == pytest.approx(4.5, abs=0.01)


def test_the_standard_windows_give_the_known_constant_velocity_errors(data):
    test = windows(next(eth_ucy.drives(data)), 0)
    errors = norm(test.future - test.velocity[:, None] * 0.4 * np.arange(1, 13)[:, None])
    assert len(test) == 364
    assert [errors.mean(), errors[:, -1].mean()] == pytest.approx([1.08, 2.28], abs=0.005)


def test_the_standard_windows_read_nothing_of_the_future(data):
    drive = next(eth_ucy.drives(data))
    now = 7 + np.isfinite(np.lib.stride_tricks.sliding_window_view(drive.heading, 20, 0)).all(2).any(1).argmax()
    drive = replace(drive, t=drive.t[: now + 13], position=drive.position[: now + 13])
    altered = replace(drive, position=drive.position + (np.arange(now + 13) > now)[:, None, None])
    for name, column in windows(drive, 0).inputs.items():
        np.testing.assert_array_equal(windows(altered, 0).inputs[name], column)


def test_hindsight_agrees_with_the_truth_from_a_turning_ego():
    drive = on_a_bend(straight_road(8, 5, [steady(Kind.PEDESTRIAN, 30, 6, 1.2)]), 60)
    labelled = list(with_futures(track(sense(drive))))
    assert len(labelled) == 20
    for scene, future in labelled[2:]:
        truth = TrackedFrame(drive, scene, drive.time_of(scene.stamp)).truth(PATH_TIMES)
        np.testing.assert_allclose(future[0], truth[:, 0], atol=0.05)


def bag_of(path, drive):
    return write_arrivals(path, sense(drive))


def test_a_users_bags_train_a_model_that_the_stage_loads(tmp_path):
    bags = tuple(bag_of(tmp_path / f"{k}.mcap", crowd(6, 6)) for k in range(2))
    train(Request(tmp_path / "no public data", tmp_path, bags))
    before, after = (line.split("|")[4].split()[0] for line in _rows(tmp_path / "pedestrians.md"))
    assert float(after) < float(before)
    evaluate(Request(tmp_path / "no public data", tmp_path, bags[1:], using(tmp_path / "pedestrians.onnx")))
    assert _rows(tmp_path / "evaluation.md")[0].split("|")[4].split()[0] == after


def _rows(path):
    return [line for line in path.read_text().splitlines() if line.startswith("|")][2:]


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (Kind.CAR, {}, "No pedestrian or cyclist"),
        (Kind.PEDESTRIAN, {}, "none to test on"),
        (Kind.PEDESTRIAN, {"train_loss": "mse"}, "keeps the interaction and loss"),
    ],
)
def test_bags_that_cannot_train_are_refused(tmp_path, kind, settings, message):
    bag = bag_of(tmp_path / "short.mcap", straight_road(4, 0, [steady(kind, 20, 5, 1)]))
    with pytest.raises(RoadcastError, match=message):
        train(Request(tmp_path, tmp_path, (bag,), Parameters(pedestrians=settings)))
    assert not (tmp_path / "pedestrians.onnx").exists()
