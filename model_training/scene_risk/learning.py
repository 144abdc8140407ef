"""Fits the classifier, calibrates it and sets its thresholds, each on drivers that the fit did not see."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from model_training.export import export
from model_training.scene_risk.data import Rows
from model_training.scene_risk.frames import STEP
from model_training.scene_risk.network import MEMBERS, SceneRiskNetwork, pooled
from risk_assessment.attributes import ATTRIBUTES
from risk_assessment.graphs import GRAPHS
from risk_assessment.holding import RAISED
from risk_assessment.kernels import ABSENT, KERNELS, Keys, indices
from risk_assessment.scene_classifier import NAME
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.parameters.risk import SceneRiskParameters
from roadcast_core.predictions import Level

FALSE_ALARMS = (0.10, 0.016)  # shares of ordinary stretches in which MEDIUM or more, and HIGH, may come on
MAX_VOCABULARY = 512
MIN_GROUPS = 4  # that a substructure must occur in, to become a feature
STEPS, BATCH, CONFLICT_BATCH = 600, 320, 32
LEARNING_RATE, WEIGHT_DECAY = 1e-2, 0.1
KERNEL_DECAY = 30.0
OUTPUT_WEIGHTS = (0.5, 1.0, 0.2, 0.2)
NOISE = 0.3  # of each attribute's standard deviation
TRAINED_NODES = 3  # the first scored ones; the rest almost never decide
HELPER_BRAKING = (2.0, 2.5)  # m/s^2 within 2 s and 3 s: ordinary braking is plentiful and has the same causes


@dataclass(frozen=True)
class Recipe:
    graph: str
    kernel: str
    use_kernel: bool = True
    use_attributes: bool = True
    effort: float = 1.0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Learned:
    recipe: Recipe
    network: SceneRiskNetwork
    vocabulary: Keys
    thresholds: Floats
    radar_trust: Floats

    def log_odds(self, rows: Rows) -> Floats:
        inputs = _inputs(rows, self.recipe, self.vocabulary)
        with torch.no_grad():
            parts = [self.network(*(part[chunk] for part in inputs))[0] for chunk in _chunks(len(rows.group))]
        return torch.cat(parts).numpy()

    def save(self, path: Path, rows: Rows) -> None:
        example = _inputs(rows.take(np.arange(len(rows.group)) < 2), self.recipe, self.vocabulary)
        settings = {
            "graph": self.recipe.graph,
            "kernel": self.recipe.kernel,
            "vocabulary": self.vocabulary.tolist(),
            "thresholds": self.thresholds.tolist(),
            "radar_trust": self.radar_trust.tolist(),
        }
        named = dict(zip(("features", "attributes", "scored"), example, strict=True))
        export(self.network, named, ("log_odds", "blame"), path, name=NAME, features=ATTRIBUTES, settings=settings)


def learn(rows: Rows, recipe: Recipe, start: SceneRiskNetwork | None = None) -> Learned:
    """Member i of the ensemble never sees fold i, so its answers there calibrate the whole.

    `start` is an earlier model, which lends the weights that do not depend on its vocabulary.
    """
    torch.manual_seed(recipe.seed)
    vocabulary = _vocabulary(rows, recipe)
    network = SceneRiskNetwork(len(vocabulary))
    features, attributes, scored = _inputs(rows, recipe, vocabulary)
    spread = attributes[scored].std(0)
    if start is None:
        network.mean, network.scale = attributes[scored].mean(0), 1 / spread.clamp(min=0.05)
    else:
        network.mean, network.scale = start.mean, start.scale
        network.weights.load_state_dict(start.weights.state_dict())
        network.biases.load_state_dict(start.biases.state_dict())
    order = scored.byte().argsort(dim=1, descending=True, stable=True)
    pick = torch.arange(len(order))[:, None], order
    inputs = features[pick], attributes[pick][:, :TRAINED_NODES], scored[pick][:, :TRAINED_NODES]
    _fit(network, inputs, rows, recipe, NOISE * spread)

    with torch.no_grad():
        members = [pooled(network.nodes(*(part[chunk] for part in inputs))) for chunk in _chunks(len(order))]
    unseen = torch.cat(members, 1).numpy()[rows.fold, np.arange(len(order)), :2]
    usable = rows.reactions.foreseeing & scored.any(1).numpy()
    for head, level in enumerate(RAISED):
        platt = LogisticRegression().fit(unseen[usable, head, None], rows.reactions.level[usable] >= level)
        network.calibration[:, head] = torch.tensor([platt.coef_.item(), platt.intercept_.item()])
    slope, intercept = network.calibration.numpy()
    log_odds = unseen * slope + intercept
    thresholds = _thresholds(rows, log_odds)
    alone = (rows.frames.floor[:, None] >= RAISED) & (log_odds <= thresholds) & rows.reactions.foreseeing[:, None]
    trust = ((alone & (rows.reactions.level[:, None] >= RAISED)).sum(0) + 1) / (alone.sum(0) + 2)
    return Learned(recipe, network.eval(), vocabulary, thresholds, trust)


def levels(rows: Rows, log_odds: Floats, thresholds: Floats) -> Ints:
    """What the node publishes: the learned level or the floor, held."""
    medium, high = (log_odds > thresholds).T
    return _held(np.maximum(np.where(high, Level.HIGH, medium), rows.frames.floor)).astype(int)


def _held(values: Floats | Ints) -> Floats:
    size = round(SceneRiskParameters().hold / STEP) + 1
    held: Floats = maximum_filter1d(values.astype(float), size, origin=(size - 1) // 2)
    return held


def _thresholds(rows: Rows, log_odds: Floats) -> Floats:
    """The floor's false alarms are spent first, but the classifier keeps at least half of the allowance."""
    thresholds = []
    for head, allowed in enumerate(FALSE_ALARMS):
        peaks = rows.peaks(_held(log_odds[:, head]))[~rows.is_conflict]
        floored = rows.peaks(_held(rows.frames.floor))[~rows.is_conflict] >= RAISED[head]
        thresholds.append(np.quantile(peaks[~floored], 1 - max(allowed - floored.mean(), allowed / 2)))
    return np.array(thresholds)


def _fit(network: SceneRiskNetwork, inputs: tuple[Tensor, ...], rows: Rows, recipe: Recipe, noise: Tensor) -> None:
    labels, rng = rows.reactions, np.random.default_rng(recipe.seed)
    targets = torch.tensor(np.c_[labels.level[:, None] >= RAISED, labels.braking_ahead > HELPER_BRAKING]).float()
    sees = torch.tensor(rows.fold != np.arange(MEMBERS)[:, None])[..., None] * torch.tensor(OUTPUT_WEIGHTS)
    teaches, high = labels.teaches & inputs[2].any(1).numpy(), labels.level == Level.HIGH
    conflicts, others = np.flatnonzero(teaches & high), np.flatnonzero(teaches & ~high)
    groups = [
        {"params": [network.graph_weights, network.node_weights], "weight_decay": KERNEL_DECAY},
        {"params": [*network.weights, *network.biases], "weight_decay": WEIGHT_DECAY},
    ]
    steps = max(round(STEPS * recipe.effort), 10)
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in range(steps):
        batch = torch.tensor(np.r_[rng.choice(conflicts, CONFLICT_BATCH), rng.choice(others, BATCH)])
        features, attributes, scored = (part[batch] for part in inputs)
        log_odds = pooled(network.nodes(features, attributes + noise * torch.randn_like(attributes), scored))
        wanted = targets[batch].expand_as(log_odds)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, wanted, sees[:, batch])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def _graphs(rows: Rows, recipe: Recipe) -> tuple[Keys, Mask]:
    which, frames = list(GRAPHS).index(recipe.graph), rows.frames
    return KERNELS[recipe.kernel](frames.labels[:, which], frames.adjacency[:, which]), frames.scored[:, which]


def _vocabulary(rows: Rows, recipe: Recipe) -> Keys:
    """The substructures that the most groups share. Its bound keeps a frame's cost apart from the training set's."""
    keys, _ = _graphs(rows, recipe)
    seen = np.concatenate([np.unique(keys[rows.group == group]) for group in np.unique(rows.group)])
    distinct, groups = np.unique(seen[seen != ABSENT], return_counts=True)
    commonest = np.argsort(-groups, kind="stable")[: MAX_VOCABULARY * recipe.use_kernel]
    return np.sort(np.r_[np.zeros(1, np.uint64), distinct[commonest[groups[commonest] >= MIN_GROUPS]]])


def _inputs(rows: Rows, recipe: Recipe, vocabulary: Keys) -> tuple[Tensor, Tensor, Tensor]:
    keys, scored = _graphs(rows, recipe)
    attributes = torch.from_numpy(rows.frames.attributes) * (recipe.use_attributes and recipe.graph == "scaled")
    return torch.from_numpy(indices(keys, vocabulary)), attributes, torch.tensor(scored)


def _chunks(count: int) -> list[slice]:
    return [slice(first, first + 4096) for first in range(0, count, 4096)]
