"""The card's picture."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from model_training.pedestrians.scoring import Scores
from model_training.reporting import plot

FEWEST_IN_BIN = 50


def calibration_plot(path: Path, scores: Mapping[str, Scores]) -> str:
    """Returns the Markdown that shows it."""
    levels = np.linspace(0, 1, 21)
    with plot(path, columns=2) as (regions, modes):
        for name, each in scores.items():
            regions.plot(levels, (each.region[:, None] <= levels).mean(0), label=name)
            stated, nearest = each.probabilities.ravel(), (each.errors == each.errors.min(1, keepdims=True)).ravel()
            bins = [rows for tenth in range(10) if (rows := stated // 0.1 == tenth).sum() >= FEWEST_IN_BIN]
            modes.plot([stated[rows].mean() for rows in bins], [nearest[rows].mean() for rows in bins], marker=".")
        for axes in (regions, modes):
            axes.plot((0, 1), (0, 1), "k:")
        regions.set(xlabel="Probability of the mixture's region", ylabel="Share of true positions inside")
        modes.set(xlabel="Probability of a path", ylabel="Share of times it is the nearest")
        regions.legend(fontsize="small")
    return f"![Stated probabilities against observed shares]({path.name})"
