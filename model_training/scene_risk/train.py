"""`roadcast train scene-risk`."""

from pathlib import Path

import numpy as np

from model_training.export import load_weights
from model_training.request import Request
from model_training.scene_risk.data import FOLDS, Rows, load
from model_training.scene_risk.learning import Recipe, learn
from model_training.scene_risk.network import SceneRiskNetwork
from model_training.scene_risk.reactions import HARD
from risk_assessment.attributes import ATTRIBUTES
from risk_assessment.scene_classifier import NAME, SHIPPED
from roadcast_core.errors import RoadcastError
from roadcast_core.models import Model
from roadcast_core.predictions import Level

MIN_HARD_REACTIONS = 20
MIN_ORDINARY_STRETCHES = 100


def train(request: Request) -> None:
    rows = load(request)
    require_reactions(rows)
    learned = learn(rows, recipe_of(request), _network_in_use(request) if request.recordings else None)
    path = request.output / f"{NAME}.onnx"
    learned.save(path, rows)
    print(
        f"Learned from {rows.is_conflict.sum()} hard reactions and {(~rows.is_conflict).sum()} stretches of ordinary "
        f"driving. Use the model with --set scene_risk.model={path}"
    )


def recipe_of(request: Request) -> Recipe:
    chosen = request.parameters.scene_risk
    return Recipe(chosen.graph, chosen.kernel, effort=request.effort, seed=request.seed)


def require_reactions(rows: Rows) -> None:
    """Levels have fixed meanings, so gentle driving is refused and its firmest braking is not promoted to HIGH."""
    seen = rows.frames.scored.any((1, 2)) & rows.reactions.teaches & (rows.reactions.level == Level.HIGH)
    found = int(rows.peaks(seen)[rows.is_conflict].sum())
    if found < MIN_HARD_REACTIONS:
        raise RoadcastError(
            f"The drives hold {found} hard reactions (manual braking over {HARD:g} m/s^2 with a road user ahead), "
            f"and scene risk needs at least {MIN_HARD_REACTIONS}."
        )
    ordinary = int((~rows.is_conflict).sum())
    if ordinary < MIN_ORDINARY_STRETCHES or len(np.unique(rows.group)) < FOLDS:
        raise RoadcastError(
            f"The drives hold {ordinary} stretches of ordinary driving, and scene risk needs at least "
            f"{MIN_ORDINARY_STRETCHES} (about five minutes) to set its thresholds."
        )


def _network_in_use(request: Request) -> SceneRiskNetwork:
    path = Path(request.parameters.scene_risk.model or SHIPPED)
    model = Model(path, NAME, ATTRIBUTES, request.parameters.execution_providers)
    network = SceneRiskNetwork(len(model.settings["vocabulary"]))
    load_weights(network, path)
    return network
