"""`roadcast train cut-in RECORDING...`: adapts a trained model to a user's own drives."""

from pathlib import Path

import numpy as np

from cutin_prediction.estimators import SHIPPED, ResidualBiLstm
from model_training.cut_in import card
from model_training.cut_in.event_report import calibration_table, event_plot, event_table
from model_training.cut_in.examples import Examples
from model_training.cut_in.fitting import Lessons, fitted, out_of_fold, save
from model_training.cut_in.networks import Ensemble
from model_training.cut_in.own_recordings import own_examples
from model_training.cut_in.scoring import Answers, operating_curve
from model_training.export import load_weights
from model_training.reporting import markdown_table, write_report
from model_training.request import Request
from roadcast_core.arrays import Ints
from roadcast_core.errors import RoadcastError

FEWEST_CUT_INS = 20
FOLDS = 4
STEPS_PER_CUT_IN, MOST_STEPS = 4, 3000
LEARNING_RATE = 2e-3
HOURS_FOR_A_CURVE = 1.0  # of calm neighbour time; less holds too few false alarms to set thresholds by


def fine_tune(request: Request) -> None:
    settings, target = request.parameters.cut_in, request.output / SHIPPED.name
    start, start_path = _starting_point(request, target)
    examples = own_examples(request)
    fold = _folds(examples)
    rng, side = np.random.default_rng(request.seed), settings.overtaking_side
    lessons = Lessons.of(examples, fold, side)
    steps = round(min(STEPS_PER_CUT_IN * len(examples.hindsight.cut_ins), MOST_STEPS) * request.effort)
    networks = {k: fitted(start, lessons.take(lessons.fold != k), steps, LEARNING_RATE, rng) for k in np.unique(fold)}
    probability, time = out_of_fold(networks, examples, fold, side)

    before = Answers.of(examples, request.parameters)
    own_curve = examples.hindsight.duration @ examples.hindsight.calm >= HOURS_FOR_A_CURVE * 3600
    after = Answers(probability, time, operating_curve(examples, probability) if own_curve else before.curve)
    save(fitted(start, lessons, steps, LEARNING_RATE, rng), lessons, after.curve, target)

    models = {"Fine-tuned": after, start_path.name if settings.model else "Shipped": before}
    write_report(
        target.with_suffix(".md"),
        card.FINE_TUNED.format(folds=len(networks), curve=card.OWN_CURVE if own_curve else card.KEPT_CURVE),
        markdown_table(["Recordings"], [[path.name] for path in request.recordings]),
        "## On held-out drives",
        f"With `cut_in.false_alarms_per_hour={settings.false_alarms_per_hour:g}`. {card.TERMS}",
        event_table(examples, models, settings.false_alarms_per_hour),
        event_plot(request.output / "cut_in_warnings.png", examples, models, settings.false_alarms_per_hour),
        calibration_table(examples, after),
        f"Rebuild it with `roadcast train cut-in RECORDING... --seed {request.seed} --effort {request.effort:g}`.",
    )
    print(f"Select it with --set cut_in.model={target.resolve()}")


def _starting_point(request: Request, target: Path) -> tuple[Ensemble, Path]:
    if request.parameters.cut_in.method == "paper":
        raise RoadcastError("Only cut_in.method=residual_bilstm can be fine-tuned.")
    path = ResidualBiLstm(request.parameters).model.path
    if target.resolve() == path.resolve():
        raise RoadcastError(f"Training starts from {path} and would overwrite it: give another --output.")
    network = Ensemble()
    load_weights(network, path)
    return network, path


def _folds(examples: Examples) -> Ints:
    """Groups are dealt out by their number of cut-ins, so that every fold gets its share."""
    groups, group = np.unique(examples.group, return_inverse=True)
    cut_ins = np.bincount(group[examples.hindsight.cut_ins], minlength=len(groups))
    if cut_ins.sum() < FEWEST_CUT_INS:
        raise RoadcastError(
            f"These recordings hold {cut_ins.sum()} cut-ins, and training needs {FEWEST_CUT_INS}. One counts when a "
            "vehicle that was tracked for 3 s comes 0.6 m into the ego's lane, up to 60 m ahead."
        )
    if np.count_nonzero(cut_ins) < 2:
        raise RoadcastError(
            "All the cut-ins are in one bag, so none can be held out: give that bag alone, or add more."
        )
    fold: Ints = (np.argsort(np.argsort(-cut_ins, kind="stable")) % FOLDS)[group]
    return fold
