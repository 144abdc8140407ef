"""`roadcast evaluate scene-risk`: cross-validation by driver, the ablation, and the paper's protocol."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from model_training.reporting import Estimate, bootstrap, markdown_table, plot, write_report
from model_training.request import Request
from model_training.scene_risk.data import FOLDS, Rows, load
from model_training.scene_risk.frames import RULES, STEP
from model_training.scene_risk.learning import Recipe, learn, levels
from model_training.scene_risk.paper import paper_protocol
from model_training.scene_risk.train import recipe_of, require_reactions
from risk_assessment.holding import RAISED
from risk_assessment.kernels import KERNELS
from roadcast_core.arrays import Floats, Ints
from roadcast_core.predictions import Level

ALLOWANCES = (0.01, 0.02, 0.05)  # shares of ordinary stretches with a false alarm
CALIBRATION_BINS = (0.0, 0.01, 0.03, 0.1, 0.3, 0.6, 1.0)


def evaluate(request: Request) -> None:
    rows = load(request)
    require_reactions(rows)
    report(rows, recipe_of(request), request.output)


def report(rows: Rows, recipe: Recipe, output: Path) -> None:
    probabilities, published = cross_validated(rows, recipe)
    scores = {"P(HIGH)": probabilities[:, 1]}
    scores |= {name: cross_validated(rows, variant)[0][:, 1] for name, variant in _variants(recipe).items()}
    scores |= {f"rule: {name}": rows.frames.rules[:, index] for index, name in enumerate(RULES)}
    detection = [[name, *(caught(rows, score, share) for share in ALLOWANCES)] for name, score in scores.items()]
    _draw(rows, scores, output / "scene_risk_detection.png")
    write_report(
        output / "scene_risk_evaluation.md",
        "## Conflicts flagged before hard braking",
        f"{rows.is_conflict.sum()} conflicts and {(~rows.is_conflict).sum()} ordinary stretches from "
        f"{len(np.unique(rows.group))} groups, in {FOLDS} folds.",
        markdown_table(["Score", *(f"Caught at {share:.0%} false alarms" for share in ALLOWANCES)], detection),
        "![Conflicts caught against false alarms](scene_risk_detection.png)",
        "## The published level",
        _level_table(rows, published),
        "## Calibration",
        _calibration_table(rows, probabilities),
        *paper_protocol(rows, output, recipe.seed),
    )


def cross_validated(rows: Rows, recipe: Recipe) -> tuple[Floats, Ints]:
    """Probabilities of MEDIUM or more and of HIGH, and levels, each from a model that never saw that group."""
    probabilities, published = np.zeros((len(rows.group), len(RAISED))), np.zeros(len(rows.group), int)
    for fold in range(FOLDS):
        unseen = rows.fold == fold
        learned, tested = learn(rows.take(~unseen), recipe), rows.take(unseen)
        log_odds, floored = learned.log_odds(tested), tested.frames.floor[:, None] >= RAISED
        probabilities[unseen] = np.maximum(expit(log_odds), floored * learned.radar_trust)
        published[unseen] = levels(tested, log_odds, learned.thresholds)
    return probabilities, published


def caught(rows: Rows, score: Floats, false_alarms: float) -> Estimate:
    peaks, conflict = rows.peaks(score), rows.is_conflict

    def share(chosen: Ints) -> float:
        threshold = np.quantile(peaks[chosen[~conflict[chosen]]], 1 - false_alarms)
        return float((peaks[chosen[conflict[chosen]]] > threshold).mean())

    return bootstrap(share, rows.peaks(rows.group))


def _variants(recipe: Recipe) -> dict[str, Recipe]:
    others = {
        f"with {name.replace('_', ' ')}": replace(recipe, kernel=name) for name in KERNELS if name != recipe.kernel
    }
    return others | {
        "attributes without the kernel": replace(recipe, use_kernel=False),
        "kernel without the attributes": replace(recipe, use_attributes=False),
        "kernel on the paper's graph": replace(recipe, graph="paper"),
    }


def _level_table(rows: Rows, published: Ints) -> str:
    def share(flags: Floats, among: Floats) -> Estimate:
        return bootstrap(lambda chosen: flags[chosen] @ among[chosen] / among[chosen].sum(), rows.peaks(rows.group))

    conflict, minutes = rows.is_conflict.astype(float), len(published) * STEP / 60
    table = []
    for name, found in (("published", published), ("floor alone", rows.frames.floor.astype(int))):
        for level in (Level.HIGH, Level.MEDIUM):
            flags, rises = (rows.peaks(found) >= level).astype(float), (np.diff((found >= level) * 1) > 0).sum()
            table.append([name, level.name, share(flags, conflict), share(flags, 1 - conflict), rises / minutes])
    return markdown_table(["Level", "At least", "Conflicts", "Ordinary stretches", "Onsets a minute"], table, 3)


def _calibration_table(rows: Rows, probabilities: Floats) -> str:
    usable = rows.reactions.foreseeing
    table = []
    for head, level in enumerate(RAISED):
        said, happened = probabilities[usable, head], rows.reactions.level[usable] >= level
        bins = np.digitize(said, CALIBRATION_BINS[1:-1])
        for index in np.unique(bins):
            inside = bins == index
            span = f"{CALIBRATION_BINS[index]:g} to {CALIBRATION_BINS[index + 1]:g}"
            table.append([Level(level).name, span, inside.sum(), said[inside].mean(), happened[inside].mean()])
    return markdown_table(["At least", "Probability", "Frames", "Mean said", "Happened"], table, 3)


def _draw(rows: Rows, scores: dict[str, Floats], path: Path) -> None:
    shares = np.geomspace(0.003, 0.3, 40)
    with plot(path, panel=(8.0, 4.5)) as (axes,):
        for name, score in scores.items():
            peaks = rows.peaks(score)
            thresholds = np.quantile(peaks[~rows.is_conflict], 1 - shares)
            style = "--" if name.startswith("rule") else "-"
            axes.plot(shares, (peaks[rows.is_conflict, None] > thresholds).mean(0), style, label=name)
        axes.set(xscale="log", xlabel="ordinary stretches with a false alarm", ylabel="conflicts caught", ylim=(0, 1))
        axes.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
