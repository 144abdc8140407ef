from dataclasses import replace

import numpy as np
import pytest

from drive_logs.bags.writer import write_bag
from drive_logs.drive import START_STAMP
from drive_logs.scripted import Mover, steady, straight_road
from drive_logs.sensors import NOISY, sense
from model_training.clustering import METHODS, elbow, sweep
from model_training.pedestrian_risk import data as pedestrian_data
from model_training.pedestrian_risk.evaluate import evaluate as evaluate_pedestrian_risk
from model_training.pedestrian_risk.learning import learn as learn_pedestrian_risk
from model_training.pedestrian_risk.train import train as train_pedestrian_risk
from model_training.request import Request
from model_training.scene_risk import data, train
from model_training.scene_risk.evaluate import report
from model_training.scene_risk.learning import Recipe, learn
from risk_assessment.pedestrian_classifier import PedestrianClassifier
from risk_assessment.scene_classifier import SceneClassifier
from roadcast_core.codecs.inputs.encoding import encode
from roadcast_core.codecs.types import message, serialize
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.risk import PedestrianRiskParameters, SceneRiskParameters
from roadcast_core.predictions import Level
from roadcast_core.scene import Kind
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import read_arrivals, write_arrivals
from scene_fusion.fusion import track

CYCLE, CYCLES = 15.0, 6
LEAD_BRAKES, EGO_BRAKES = 9.0, 10.2  # s into a cycle
FLAG = "std_msgs/msg/Bool"


def stop_and_go(x, start, deceleration):
    fine = np.arange(0, CYCLE * CYCLES + 1, 0.01)
    speed = np.interp((fine - start) % CYCLE, [0, 1.2, 4.5], [15, 15 - 1.2 * deceleration, 15])
    return Mover(Kind.CAR, lambda t: pairs(x + np.interp(t, fine, np.cumsum(speed) * 0.01), 0.0))


def following(path, deceleration, cycles=CYCLES):
    """Also records a flag that marks the first half as automated."""
    ego, lead = stop_and_go(0, EGO_BRAKES, deceleration), stop_and_go(25, LEAD_BRAKES, deceleration)
    drive = straight_road(CYCLE * cycles, ego, [lead], rate=10)
    with write_bag(path, {}) as bag:
        for arrival in sense(drive, replace(NOISY, camera=False, lanes=False)):
            topic, kind, encoded = encode(arrival, Parameters())
            bag.write(topic, kind, arrival.time, encoded)
            automated = arrival.time < START_STAMP + CYCLE * cycles / 2 * SECOND
            bag.write("/automated", FLAG, arrival.time, serialize(message(FLAG, automated)))
    return path


def asking(folder, bag, **settings):
    return Request(folder, folder, (bag,), Parameters(scene_risk=SceneRiskParameters(**settings)), effort=0.1)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return following(tmp_path_factory.mktemp("risk") / "hard.mcap", 6)


@pytest.fixture(scope="module")
def rows(bag):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(data, "BLOCK", CYCLE)
        return data.load(asking(bag.parent, bag))


def test_high_is_the_time_before_hard_braking_and_not_the_braking_itself(rows):
    phase = (rows.frames.stamp - START_STAMP) / SECOND % CYCLE
    taught = phase[rows.reactions.teaches & (rows.reactions.level == Level.HIGH)]
    assert rows.is_conflict.sum() == CYCLES
    assert taught.min() == pytest.approx(EGO_BRAKES - 1.3, abs=0.3)
    assert taught.max() == pytest.approx(EGO_BRAKES + 0.1, abs=0.3)


def test_no_group_is_in_two_folds(rows):
    assert all(len(set(rows.fold[rows.group == group])) == 1 for group in set(rows.group))


@pytest.mark.parametrize(
    ("graph", "kernel"), [("scaled", "weisfeiler_lehman"), ("scaled", "shortest_path"), ("paper", "neighbourhood_hash")]
)
def test_the_node_gives_what_training_gave(rows, bag, tmp_path, graph, kernel):
    learned = learn(rows, Recipe(graph, kernel, effort=0.05))
    learned.save(tmp_path / "model.onnx", rows)
    classifier = SceneClassifier(Parameters(scene_risk=SceneRiskParameters(model=str(tmp_path / "model.onnx"))))
    expected = learned.log_odds(rows)[:140]
    for index, scene in zip(range(280), track(read_arrivals(bag, Parameters())), strict=False):
        if index % 20 == 10:
            verdict = classifier.classify(scene, np.zeros(len(scene.users)))
            np.testing.assert_allclose(verdict.log_odds, expected[index // 2], atol=1e-3)


def test_training_from_a_bag_writes_a_model_that_foresees_its_braking(rows, bag, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "load", lambda request: rows)
    monkeypatch.setattr(train, "MIN_HARD_REACTIONS", CYCLES)
    monkeypatch.setattr(train, "MIN_ORDINARY_STRETCHES", CYCLES)
    train.train(asking(tmp_path, bag))
    classifier = SceneClassifier(Parameters(scene_risk=SceneRiskParameters(model=str(tmp_path / "scene_risk.onnx"))))
    scenes = [scene for _, scene in zip(range(251), track(read_arrivals(bag, Parameters())), strict=False)]
    calm, before_braking = (classifier.classify(scenes[frame], np.zeros(1)).log_odds[1] for frame in (100, 250))
    assert calm < 0 < before_braking


def test_the_report_has_every_kernel_beside_the_rules(rows, tmp_path):
    report(rows, Recipe("scaled", "weisfeiler_lehman", effort=0.01), tmp_path)
    text = (tmp_path / "scene_risk_evaluation.md").read_text()
    assert all(name in text for name in ("shortest path", "neighbourhood hash", "time to collision", "K by elbow"))
    assert len(list(tmp_path.glob("*.png"))) == 2


def test_gentle_driving_is_refused(tmp_path):
    with pytest.raises(RoadcastError, match="hold 0 hard reactions"):
        train.train(asking(tmp_path, following(tmp_path / "gentle.mcap", 3, cycles=2)))
    assert not list(tmp_path.glob("*.onnx"))


def test_automated_driving_is_left_out(tmp_path):
    bag = following(tmp_path / "half.mcap", 6, cycles=2)
    with pytest.raises(RoadcastError, match="hold 1 hard reactions"):
        train.train(asking(tmp_path, bag, automated_topic="automated"))
    with pytest.raises(RoadcastError, match="no message on /engaged"):
        train.train(asking(tmp_path, bag, automated_topic="/engaged"))
    with pytest.raises(RoadcastError, match="must be std_msgs/msg/Bool"):
        train.train(asking(tmp_path, bag, automated_topic="/radar/tracks"))


@pytest.mark.parametrize("method", METHODS)
def test_every_clustering_finds_four_blobs(method):
    points = np.random.default_rng(0).normal(np.repeat(4 * np.eye(4), 40, 0), 0.3)
    found = sweep(points, method, range(2, 8), 0)
    assert elbow(found) == found.counts[found.silhouette.argmax()] == found.counts[found.bic.argmin()] == 4


def street(path, offsets, duration):
    people = [steady(Kind.PEDESTRIAN, 30 + 5 * k, offsets[k % len(offsets)], 0) for k in range(round(1.5 * duration))]
    write_arrivals(path, sense(straight_road(duration, 8, people, rate=10), replace(NOISY, radar=False)))
    return path


def test_pedestrian_levels_are_learned_from_a_bag_in_order_of_danger(tmp_path, monkeypatch):
    monkeypatch.setattr(pedestrian_data, "BLOCK", 4)
    monkeypatch.setattr("model_training.pedestrian_risk.learning.CLUSTERED", 400)
    monkeypatch.setattr("model_training.pedestrian_risk.learning.STEPS", 150)
    model = Parameters(pedestrian_risk=PedestrianRiskParameters(model=str(tmp_path / "pedestrian_risk.onnx")))
    request = Request(tmp_path, tmp_path, (street(tmp_path / "street.mcap", (0, 4, -5), 26),), model)
    samples, tested = pedestrian_data.load(request)
    for command in ("train", "evaluate"):
        monkeypatch.setattr(f"model_training.pedestrian_risk.{command}.load", lambda request: (samples, tested))
    train_pedestrian_risk(request)
    levels = PedestrianClassifier(model).levels(tested.features, 1.0)
    np.testing.assert_array_equal(levels, learn_pedestrian_risk(samples, "kpca", 0).levels(tested.features))
    assert (levels[tested.hit_time <= 2] == Level.HIGH).mean() > 0.9
    assert (levels[tested.hit_time > 4] == Level.HIGH).mean() < 0.05
    evaluate_pedestrian_risk(request)
    assert "K by BIC" in (tmp_path / "pedestrian_risk_evaluation.md").read_text()


def test_a_bag_of_pavements_alone_is_refused(tmp_path):
    with pytest.raises(RoadcastError, match="0 of them on a collision course"):
        train_pedestrian_risk(Request(tmp_path, tmp_path, (street(tmp_path / "pavement.mcap", (5, -5), 6),)))
