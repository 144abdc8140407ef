import numpy as np
import pytest
from cut_in.cut_in_drives import frames_of, run
from scipy.signal import savgol_filter

from cutin_prediction.autoware_rules import AutowareRule
from cutin_prediction.estimators import SHIPPED, SHIPPED_PAPER, summarised
from cutin_prediction.paper_features import FEATURES, paper_features, savitzky_golay
from cutin_prediction.predictor import CutInPredictor
from drive_logs.scripted import LANE_WIDTH, changes_lane, cut_in, smooth_step, straight_road
from drive_logs.sensors import NOISY, sense
from model_training.cut_in.fitting import predicted
from model_training.cut_in.networks import Ensemble, PaperNetwork
from model_training.cut_in.paper_protocol import cutting_in
from model_training.cut_in.scoring import Answers, rule_warning
from model_training.cut_in.watching import KEPT_EVERY, watched_scenes
from model_training.export import load_weights
from roadcast_cli.main import main
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.cut_in import CutInParameters
from roadcast_core.timebase import FRAME
from roadcast_runtime.bag_inputs import write_arrivals


@pytest.fixture(scope="module")
def frames():
    return frames_of(cut_in())


@pytest.fixture(scope="module")
def examples(frames):
    return watched_scenes((frame.scene for frame in frames), 0)


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    """Two drives, in each of which twelve vehicles cut in."""
    folder, paths = tmp_path_factory.mktemp("bags"), []
    for seed in (0, 1):
        rng = np.random.default_rng(seed)
        movers = [
            changes_lane(6 + 4.6 * k, (-1) ** k * LANE_WIDTH, 10, 0, rng.uniform(7, 8), rng.uniform(4, 6))
            for k in range(12)
        ]
        paths.append(str(write_arrivals(folder / f"{seed}.mcap", sense(straight_road(12.5, 10, movers, 10), rng=rng))))
    return paths


def test_onnx_matches_pytorch(examples):
    network = Ensemble()
    load_weights(network, SHIPPED)
    probability, time = summarised(predicted(network, *examples.network_inputs("left").values()))
    answers = Answers.of(examples, Parameters())
    assert np.ptp(probability) > 0.9
    assert answers.probability == pytest.approx(probability, abs=1e-4)
    assert answers.time == pytest.approx(time, abs=1e-2)


def test_the_papers_onnx_matches_pytorch(examples):
    network, windows = PaperNetwork(), paper_features(examples.seen)
    load_weights(network, SHIPPED_PAPER)
    model = Model(SHIPPED_PAPER, "cut-in", FEATURES, ["CPUExecutionProvider"])
    assert model.run({"steps": windows})[0] == pytest.approx(predicted(network, windows), abs=1e-4)


def test_evaluation_scores_what_the_stage_would_publish(frames, examples):
    rows = examples.truth.id == examples.truth.id[examples.hindsight.cut_ins[0]]
    kept = [frame for frame in frames[::KEPT_EVERY] if frame.scene.stamp >= examples.truth.stamp[rows][0]]
    live, answers = run(kept).first, Answers.of(examples, Parameters())
    beside = examples.seen.gap[rows] >= 0
    assert answers.probability[rows][beside] == pytest.approx(live.probability[beside], abs=1e-3)
    assert np.array_equal(answers.warning(examples, Parameters().cut_in.false_alarms_per_hour)[rows], live.warning)
    for rule in "AB":
        assert np.array_equal(
            rule_warning(examples, rule)[rows][beside], run(kept, AutowareRule(rule)).first.warning[beside]
        )


def test_the_window_filter_is_savitzky_golay():
    window = np.random.default_rng(0).normal(size=48)
    for derivative, fit in enumerate(savitzky_golay()):
        assert window @ fit == pytest.approx(savgol_filter(window, 21, 4, derivative, FRAME))


def test_the_papers_label_runs_between_the_two_sharpest_bends():
    t = np.arange(0, 16, FRAME)
    label = cutting_in(1.75 - 3.5 * smooth_step(t, 4, 8))
    # A minimum-jerk path bends most at 21% and 79% of its duration.
    assert t[label][[0, -1]] == pytest.approx([4 + 0.21 * 8, 4 + 0.79 * 8], abs=0.4)
    assert not cutting_in(1.75 - 2 * np.exp(-((t - 8) ** 2))).any()


def test_bags_become_a_model_that_the_stage_loads(bags, frames, tmp_path):
    assert main(["train", "cut-in", *bags, "--output", str(tmp_path), "--effort", "0.4"]) == 0
    card = (tmp_path / "cut_in.md").read_text()
    assert "24 cut-ins" in card
    assert all(f"| {name} |" in card for name in ("Fine-tuned", "Shipped", "Autoware rule A", "Autoware rule B"))
    tuned = run(frames, CutInPredictor(Parameters(cut_in=CutInParameters(model=str(tmp_path / "cut_in.onnx")))))
    assert tuned.lead(7) > 0.7
    # In these bags everyone cuts in, which the model must have learned.
    assert tuned.first.probability[100] > 2 * run(frames).first.probability[100]


def test_too_few_cut_ins_are_refused(tmp_path, capsys):
    bag = write_arrivals(tmp_path / "one.mcap", sense(cut_in().resampled(10), NOISY))
    assert main(["train", "cut-in", str(bag), "--output", str(tmp_path / "out")]) == 1
    assert "hold 1 cut-ins, and training needs 20" in capsys.readouterr().err
    assert not list((tmp_path / "out").glob("*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", f"cut_in.model={SHIPPED_PAPER}"], "was trained on the features"),
        (["--output", str(SHIPPED.parent)], "would overwrite it"),
    ],
)
def test_a_wrong_starting_point_is_refused_before_any_bag_is_read(tmp_path, capsys, options, message):
    (tmp_path / "unread.mcap").touch()
    assert main(["train", "cut-in", str(tmp_path / "unread.mcap"), "--output", str(tmp_path), *options]) == 1
    assert message in capsys.readouterr().err


def test_own_bags_are_evaluated_beside_the_rules(bags, tmp_path):
    assert main(["evaluate", "cut-in", bags[0], "--output", str(tmp_path)]) == 0
    assert "12 cut-ins" in (tmp_path / "cut_in_evaluation.md").read_text()
    assert (tmp_path / "cut_in_evaluation.png").stat().st_size > 10_000
