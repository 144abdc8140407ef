"""`roadcast train cut-in`: rebuilds the shipped models and their card from the public data."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from cutin_prediction.estimators import SHIPPED, SHIPPED_PAPER
from drive_logs.datasets.ngsim import HELD_OUT_FOLD, fold_of, read_passages
from model_training.cut_in import card
from model_training.cut_in.conditions import tracked_under
from model_training.cut_in.evaluate import further_sections
from model_training.cut_in.event_report import calibration_table, event_plot, event_table
from model_training.cut_in.examples import Examples
from model_training.cut_in.fine_tuning import fine_tune
from model_training.cut_in.fitting import Lessons, fitted, out_of_fold, save
from model_training.cut_in.networks import Ensemble
from model_training.cut_in.paper_model import train_paper_model
from model_training.cut_in.scoring import Answers, operating_curve
from model_training.cut_in.textbook import textbook_passages
from model_training.reporting import write_report
from model_training.request import Request
from roadcast_core.arrays import Ints
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.cut_in import CutInParameters

STEPS = 600  # longer training learns the few hundred drivers by heart
WEIGHTS = (2.0, 1.0, 0.7)  # of a clean, a noisy and a varied row
LEARNING_RATE = 8e-3
GENERATED, GENERATED_WEIGHT = 400, 4.0  # passages, and the weight of one of their rows
NO_FOLD = -1
OVERTAKING_SIDE = "left"  # on US-101


def train(request: Request) -> None:
    torch.manual_seed(request.seed)
    if request.recordings:
        fine_tune(request)
    else:
        _rebuild(request)


def _rebuild(request: Request) -> None:
    passages, rng = read_passages(request.data), np.random.default_rng(request.seed)
    clean, noisy = tracked_under("clean", passages, request.seed), tracked_under("noisy", passages, request.seed)
    everything = clean, noisy, tracked_under("varied", passages[::2], request.seed)
    weighted = zip(everything, WEIGHTS, strict=True)
    lessons = Lessons.stacked([Lessons.of(part, _folds(part), OVERTAKING_SIDE, weight) for part, weight in weighted])
    generated = tracked_under("generated", textbook_passages(GENERATED, rng), request.seed)
    textbook = Lessons.of(generated, np.full(len(generated), NO_FOLD), OVERTAKING_SIDE, GENERATED_WEIGHT)
    folds, lessons = np.unique(lessons.fold), Lessons.stacked([lessons, textbook.with_odds(lessons.odds)])
    networks = {
        fold: fitted(Ensemble(), lessons.take(lessons.fold != fold), round(STEPS * request.effort), LEARNING_RATE, rng)
        for fold in folds
    }
    on_clean, on_noisy = (out_of_fold(networks, part, _folds(part), OVERTAKING_SIDE) for part in (clean, noisy))
    known = [part.take(_folds(part) != HELD_OUT_FOLD) for part in everything]
    curve = operating_curve(known[0], on_clean[0][_folds(clean) != HELD_OUT_FOLD])
    save(networks[HELD_OUT_FOLD], lessons, curve, request.output / SHIPPED.name)
    train_paper_model(known, request.output / SHIPPED_PAPER.name, request.effort, rng)
    _write_card(request, {"clean": (clean, Answers(*on_clean, curve)), "noisy": (noisy, Answers(*on_noisy, curve))})


def _folds(examples: Examples) -> Ints:
    vehicles, vehicle = np.unique(examples.group, return_inverse=True)
    folds: Ints = np.array([fold_of(int(number)) for number in vehicles])[vehicle]
    return folds


def _write_card(request: Request, cross_validated: Mapping[str, tuple[Examples, Answers]]) -> None:
    (clean, on_clean), (noisy, on_noisy) = cross_validated["clean"], cross_validated["noisy"]
    rate, folder = request.parameters.cut_in.false_alarms_per_hour, request.output
    held_out, files = clean.take(_folds(clean) == HELD_OUT_FOLD), _selecting(folder)
    write_report(
        folder / SHIPPED.with_suffix(".md").name,
        card.SHIPPED,
        f"## Cross-validated by vehicle\n\n{card.CROSS_VALIDATED} `cut_in.false_alarms_per_hour` is {rate:g}.",
        card.TERMS,
        event_table(clean, {"Residual BiLSTM": on_clean}, rate),
        event_plot(folder / "cut_in_warnings.png", clean, {"Residual BiLSTM": on_clean}, rate),
        "### With sensor noise\n\nThe same drives through a production radar's and camera's errors, with 5% misses.",
        event_table(noisy, {"Residual BiLSTM": on_noisy}, rate),
        "### Calibration\n\nAt the road's own frequencies, without sensor noise.",
        calibration_table(clean, on_clean),
        "## The shipped files on the held-out fifth",
        event_table(held_out, {name: Answers.of(held_out, chosen) for name, chosen in files.items()}, rate),
        *further_sections(request, {"Residual BiLSTM": files["Residual BiLSTM"]}),
        card.LIMITS,
    )


def _selecting(folder: Path) -> dict[str, Parameters]:
    ours = CutInParameters(model=str(folder / SHIPPED.name))
    papers = CutInParameters(method="paper", model=str(folder / SHIPPED_PAPER.name))
    return {"Residual BiLSTM": Parameters(cut_in=ours), "The paper's method": Parameters(cut_in=papers)}
