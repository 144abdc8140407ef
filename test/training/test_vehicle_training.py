import numpy as np
import pytest
import torch
from vehicles.vehicle_scenes import likeliest, predicted

from drive_logs.datasets import commonroad
from drive_logs.scripted import LANE_WIDTH, Mover, changes_lane, steady, straight_road
from drive_logs.sensors import CLEAN, sense
from drive_logs.sumo import scenarios
from model_training.export import load_weights
from model_training.request import Request
from model_training.vehicles import episodes
from model_training.vehicles.evaluate import evaluate
from model_training.vehicles.exit_network import JunctionExitNetwork
from model_training.vehicles.lane_network import LaneChoiceNetwork
from model_training.vehicles.samples import glimpses, surveyed
from model_training.vehicles.targets import NO_SECTOR, exits_taken, targets_of
from model_training.vehicles.train import train, train_exits
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import norm, pairs
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind
from roadcast_runtime.bag_inputs import write_arrivals
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.vehicles import networks


@pytest.fixture(scope="module")
def at_a_junction():
    traffic = scenarios.junction("cross", 1, 25)
    drive, vehicle = traffic.watched(np.array([30.0, 30.0, 0.0]))
    episode = episodes.Episode(drive, vehicle, vehicle < 0, episodes.ALL_ROUND)
    return surveyed(glimpses(episode, np.random.default_rng(0)), LaneMap(traffic.lanelets))[-1]


def tensors(inputs):
    return {name: torch.from_numpy(values) for name, values in inputs.for_model().items()}


def test_onnx_matches_pytorch(at_a_junction):
    situation, parameters = at_a_junction.situation.take(slice(0, None, 20)), Parameters()
    lanes, exits = LaneChoiceNetwork().eval(), JunctionExitNetwork().eval()
    load_weights(lanes, networks.lane_model_path(parameters))
    load_weights(exits, networks.exit_model_path(parameters))
    with torch.no_grad():
        expected = *lanes(**tensors(situation.inputs)), exits(**tensors(situation.views))
    found = networks.LaneNetwork(parameters).profiles(situation.inputs).columns().values()
    for ours, theirs in zip(
        [*found, networks.ExitNetwork(parameters).sector_probabilities(situation.views)], expected, strict=True
    ):
        np.testing.assert_allclose(ours.ravel(), theirs.numpy().ravel(), rtol=1e-4, atol=1e-3)


def test_simulated_vehicles_follow_the_simulated_map(at_a_junction):
    assert at_a_junction.mapped
    assert targets_of(at_a_junction).followed.mean() > 0.95


def test_an_exit_label_is_on_the_side_that_the_vehicle_went(at_a_junction):
    sector, movers = exits_taken(at_a_junction), at_a_junction.situation.movers
    end = (at_a_junction.outcomes.future[:, 12] - movers.position) * movers.course.conj()
    turned = (sector != NO_SECTOR) & (sector != 0) & (np.abs(end.imag) > 8)
    assert turned.sum() > 20
    assert ((end.imag[turned] > 0) == (sector[turned] < 6)).mean() > 0.95


def test_the_exit_network_learns(at_a_junction, tmp_path):
    train_exits(Request(tmp_path, tmp_path, effort=0.08), {episodes.JUNCTIONS: [at_a_junction]})
    parameters = Parameters.model_validate({"vehicles": {"exit_model": str(tmp_path / "junction_exits.onnx")}})
    sector = exits_taken(at_a_junction)
    guess = networks.ExitNetwork(parameters).sector_probabilities(at_a_junction.situation.views).argmax(1)
    assert (guess == sector)[sector != NO_SECTOR].mean() > (sector == 0)[sector != NO_SECTOR].mean() + 0.1


def test_a_lane_change_is_labelled():
    drive = straight_road(12, 20, [changes_lane(25, LANE_WIDTH, 20, 0, 6, 4)])
    episode = episodes.Episode(drive, np.array([1]), np.array([False]), CLEAN, every=25)
    [samples] = surveyed(glimpses(episode, np.random.default_rng(0)), None)
    targets = targets_of(samples)
    assert targets.taken[[1, 5]].tolist() == [[True, False, False], [False, False, True]]
    assert targets.along[1, 0, -1] == pytest.approx(100, abs=0.1)


def test_retraining_on_a_bag_learns_its_drivers(tmp_path, capsys):
    """These drivers surge and ease off every 8 s, which the shipped model cannot know."""

    def surging(x, y, phase):
        return Mover(Kind.CAR, lambda t: pairs(x + 15 * t + 3 * np.sin(t * np.pi / 4 + phase), y))

    movers = [surging(20 + 15 * n, LANE_WIDTH * (n % 3 - 1), n) for n in range(4)]
    write_arrivals(tmp_path / "own.mcap", sense(straight_road(30, 15, movers, rate=10)))
    request = Request(tmp_path / "no data", tmp_path, (tmp_path / "own.mcap",), effort=0.3)
    train(request)
    assert "left as it is" in capsys.readouterr().out

    def error(**settings):
        mover = surging(30, 0, 0.5)
        frames = predicted(straight_road(11, 15, [mover], rate=10), last=200, **settings)[20::20]
        times = [np.array((scene.stamp % 10**12) / 1e9) for scene, _ in frames]
        return np.mean(
            [norm(likeliest(f[1])[-1] + (15 * t, 0) - mover.path(t + 5)) for f, t in zip(frames, times, strict=True)]
        )

    assert error(vehicles__model=str(tmp_path / "vehicles.onnx")) < 0.6 * error()
    evaluate(request)
    assert "| Your drives |" in (tmp_path / "evaluation.md").read_text()


def test_a_bag_with_too_little_traffic_is_refused(tmp_path):
    write_arrivals(tmp_path / "short.mcap", sense(straight_road(2, 15, [steady(Kind.CAR, 30, 0, 15)])))
    with pytest.raises(RoadcastError, match="at least 100"):
        train(Request(tmp_path, tmp_path, (tmp_path / "short.mcap",)))


def test_the_motorways_right_lane_ends():
    traffic = scenarios.motorway(0, 20)
    x, y = traffic.position[traffic.present].T
    in_right_lane = y < traffic.lane_lines[-2][0, 1] - 0.5
    assert in_right_lane.any()
    assert x[in_right_lane].max() < scenarios.LANE_END


def test_commonroad_scenes(data):
    traffic = next(commonroad.freeway_scenes(data))
    assert (traffic.position.shape, len(traffic.lanelets), len(traffic.lane_lines)) == ((81, 44, 2), 12, 6)
    drive, vehicles = traffic.ridden(10)
    assert traffic.vehicle[10] not in vehicles
    assert norm(drive.ego[:, :2] - traffic.position[: len(drive.t), 10]).mean() == pytest.approx(1.3, abs=0.2)
