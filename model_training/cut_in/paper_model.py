"""The paper's Residual BiLSTM as a model that the stage can run: trained on the tracker's own windows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from cutin_prediction.estimators import MODEL_NAME, natural_probability
from cutin_prediction.paper_features import FEATURES, paper_features
from model_training.cut_in.examples import Examples
from model_training.cut_in.fitting import predicted
from model_training.cut_in.networks import PaperNetwork
from model_training.cut_in.paper_protocol import Windows, cutting_in, fit_paper, intents
from model_training.cut_in.scoring import operating_curve
from model_training.export import export
from roadcast_core.arrays import Mask
from roadcast_core.timebase import FRAME_NS, HISTORY_SAMPLES

STEPS = 1000


def train_paper_model(parts: Sequence[Examples], path: Path, effort: float, rng: np.random.Generator) -> None:
    """The first of `parts` also gives the operating curve; balancing leaves nearly all its lane keeping unseen."""
    windows, cut_ins, keepers = [], 0, 0
    for examples in parts:
        beside = (examples.truth.gap >= 0) & (examples.seen.gap < examples.seen.lane_width)
        cuts_in = _cutting_in(examples)
        rare, common = np.flatnonzero(beside & cuts_in), np.flatnonzero(beside & ~cuts_in)
        rows = np.concatenate([rare, rng.permutation(common)[: len(rare)]])
        seen = examples.seen.take(rows)
        windows.append(
            Windows(paper_features(seen), intents(seen.side, cuts_in[rows]), ~beside[rows], examples.group[rows])
        )
        cut_ins, keepers = cut_ins + len(rare), keepers + len(common)
    network, odds = PaperNetwork(), cut_ins / keepers
    fit_paper(network, Windows.stacked(windows).with_mirror_images(), max(round(STEPS * effort), 1), rng)
    balanced = np.concatenate(
        [predicted(network, paper_features(parts[0].seen.take(rows))) for rows in parts[0].chunks()]
    )
    settings = {"cut_in_odds": odds, "operating_curve": operating_curve(parts[0], natural_probability(balanced, odds))}
    example = {"steps": torch.from_numpy(windows[0].features[:2])}
    export(network, example, ["intents"], path, name=MODEL_NAME, features=FEATURES, settings=settings)


def _cutting_in(examples: Examples) -> Mask:
    truth, label = examples.truth, np.zeros(len(examples), bool)
    for track in np.unique(truth.id[examples.hindsight.cut_ins]):
        rows = np.flatnonzero(truth.id == track)
        frames = (truth.stamp[rows] - truth.stamp[rows[0]]) // FRAME_NS
        gap = np.interp(np.arange(max(frames[-1] + 1, HISTORY_SAMPLES)), frames, truth.gap[rows])
        label[rows] = cutting_in(gap)[frames]
    return label
