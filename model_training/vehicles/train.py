"""`roadcast train vehicles`: the lane network with its interaction weights, and the junction exit network."""

import numpy as np
import torch

from model_training.export import export, load_weights
from model_training.request import Request
from model_training.vehicles.collecting import OWN_DRIVES, Collection, collect, split
from model_training.vehicles.episodes import (
    FULL_TRAFFIC,
    JUNCTIONS,
    MOTORWAYS,
    SCRIPTED,
    SINGLE_VEHICLES,
    SOURCES,
    URBAN,
)
from model_training.vehicles.exit_fitting import fit_exits, labelled_exits
from model_training.vehicles.exit_network import JunctionExitNetwork
from model_training.vehicles.interaction_fitting import fit_cost_weights
from model_training.vehicles.lane_fitting import Pool, fit_lanes
from model_training.vehicles.lane_network import LaneChoiceNetwork
from model_training.vehicles.samples import Samples
from roadcast_core.errors import RoadcastError
from roadcast_core.timebase import PATH_POINTS
from trajectory_prediction.vehicles import networks
from trajectory_prediction.vehicles.features import FEATURES
from trajectory_prediction.vehicles.junction_view import EXIT_FEATURES

# Each source's share of a batch, without a map and with one.
SHARES = {
    SINGLE_VEHICLES: (0.38, 0.0),
    FULL_TRAFFIC: (0.16, 0.03),
    URBAN: (0.04, 0.11),
    MOTORWAYS: (0.06, 0.02),
    JUNCTIONS: (0.04, 0.16),
    SCRIPTED: (0.02, 0.0),
    OWN_DRIVES: (0.5, 0.5),
}
LANE_STEPS, EXIT_STEPS, RATE = 4000, 1500, 3e-3
FINE_TUNING = 0.15  # of the steps and the rate, when starting from the model in use
COSTED_SAMPLES = 2000  # from each source
MIN_EXITS = 200  # samples that a source needs to teach the exit network


def train(request: Request) -> None:
    training = split(collect(request, SOURCES, held_out_only=False), held_out=False)
    if not any(training.values()):
        raise RoadcastError("The recordings hold too few vehicles: all of them fell into the fifth that is held out.")
    train_lanes(request, training)
    train_exits(request, training)


def train_lanes(request: Request, training: Collection) -> None:
    torch.manual_seed(request.seed)
    network, scale = LaneChoiceNetwork(), FINE_TUNING if request.recordings else 1.0
    if request.recordings:
        networks.LaneNetwork(request.parameters)  # refuses a file that is no such model
        load_weights(network, networks.lane_model_path(request.parameters))
    groups = [(samples, _share(name, samples, training)) for name in training for samples in training[name]]
    pools = [Pool.of(samples, share) for samples, share in groups]
    fit_lanes(network, pools, max(round(LANE_STEPS * scale * request.effort), 1), RATE * scale)

    path = request.output / f"{networks.LANE_MODEL}.onnx"
    example = {name: torch.from_numpy(values) for name, values in networks.blank_inputs().for_model().items()}
    outputs = "route_probability", "share", "along", "offset", "sigma"
    settings = {"cost_weights": _cost_weights(request, training)}
    export(network, example, outputs, path, name=networks.LANE_MODEL, features=FEATURES, settings=settings)
    print(f"Learned from {sum(len(s) for s, _ in groups)} samples. Use the model with --set vehicles.model={path}")


def train_exits(request: Request, training: Collection) -> None:
    torch.manual_seed(request.seed)
    network, scale = JunctionExitNetwork(), FINE_TUNING if request.recordings else 1.0
    pools = [(labelled_exits(s), SHARES[name][1]) for name, groups in training.items() for s in groups if s.mapped]
    pools = [(pool, share) for pool, share in pools if len(pool[0]) >= MIN_EXITS]
    if not pools:
        print(
            f"The junction exit model is left as it is: it needs {MIN_EXITS} samples of a choice at a mapped junction."
        )
        return
    if request.recordings:
        networks.ExitNetwork(request.parameters)  # refuses a file that is no such model
        load_weights(network, networks.exit_model_path(request.parameters))
    fit_exits(network, pools, max(round(EXIT_STEPS * scale * request.effort), 1), RATE * scale)

    path = request.output / f"{networks.EXIT_MODEL}.onnx"
    example = {name: torch.from_numpy(values) for name, values in networks.blank_views().for_model().items()}
    export(
        network, example, ["sector_probability"], path, name=networks.EXIT_MODEL, features=EXIT_FEATURES, settings={}
    )
    print(f"Learned from {sum(len(p[0]) for p, _ in pools)} exits. Use the model with --set vehicles.exit_model={path}")


def _share(name: str, samples: Samples, training: Collection) -> float:
    """A user's drives count by their samples, with a map or without."""
    return len(samples) / sum(map(len, training[name])) if name == OWN_DRIVES else SHARES[name][samples.mapped]


def _cost_weights(request: Request, training: Collection) -> list[float]:
    """From drives whose ego is a real vehicle, which the others heed."""
    rng, costed = np.random.default_rng(request.seed), []
    for samples in (
        samples for name, groups in training.items() if name not in (SINGLE_VEHICLES, SCRIPTED) for samples in groups
    ):
        whole = np.flatnonzero(np.isfinite(samples.outcomes.future[:, :PATH_POINTS]).all(1))
        if len(whole):
            costed.append(samples.take(rng.permutation(whole)[:COSTED_SAMPLES]))
    return fit_cost_weights(costed) if costed else networks.LaneNetwork(request.parameters).cost_weights.tolist()
