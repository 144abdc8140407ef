"""How often the likeliest lane and exit are the ones taken, beside the obvious guesses."""

import numpy as np

from model_training.reporting import Estimate, bootstrap, markdown_table
from model_training.vehicles.collecting import Collection
from model_training.vehicles.scoring import scorable
from model_training.vehicles.targets import NO_SECTOR, exits_taken, targets_of
from roadcast_core.arrays import Ints, Mask
from roadcast_core.parameters import Parameters
from trajectory_prediction.vehicles.junction_view import SECTORS
from trajectory_prediction.vehicles.networks import ExitNetwork, LaneNetwork
from trajectory_prediction.vehicles.predictor import PathMaker

TURN = np.abs((np.arange(SECTORS) + SECTORS // 2) % SECTORS - SECTORS // 2)  # sectors away from straight on


def lane_table(maker: PathMaker, collection: Collection) -> str:
    """The route that the vehicle is on 5 s later, with a map only where the source has little else."""
    rows = []
    for name, groups in collection.items():
        samples = max((scorable(samples, 5, clean=True) for samples in groups), key=len)
        if not len(samples):
            continue
        taken = targets_of(samples).taken
        chosen = np.concatenate([maker.profiles(b.situation).route_probability.argmax(1) for b in samples.batches()])
        right, leaves, vehicle = taken[np.arange(len(taken)), chosen], ~taken[:, 0], samples.outcomes.vehicle
        recall = right[leaves].mean() if leaves.any() else "none"
        precision = right[chosen > 0].mean() if chosen.any() else "none"
        rows.append([name, len(samples), taken[:, 0].mean(), _share(right, vehicle), recall, precision])
    header = ["Samples", "Count", "Nearest lane", "Model", "Other routes foreseen", "Right when it names another"]
    return markdown_table(header, rows, 3)


def exit_table(parameters: Parameters, collection: Collection) -> str:
    """Samples with more than one exit sector, where the vehicle was seen to choose."""
    lanes, exits, rows = LaneNetwork(parameters), ExitNetwork(parameters), []
    for name, samples in ((name, s) for name, groups in collection.items() for s in groups if s.mapped):
        taken = exits_taken(samples)
        samples, taken = samples.take(taken != NO_SECTOR), taken[taken != NO_SECTOR]
        if not len(samples):
            continue
        guesses = []
        for situation in (batch.situation for batch in samples.batches()):
            views, profiles = situation.views, lanes.profiles(situation.inputs)
            assert views is not None
            in_sector = views.sector[..., None] == np.arange(SECTORS)
            by_lanes, by_both = (
                (in_sector * each.route_probability[..., None]).sum(1)
                for each in (profiles, exits.revised(profiles, views))
            )
            nearest_lane = np.eye(SECTORS)[views.sector[:, 0]]
            scores = (
                views.sectors[..., 0] * (SECTORS - TURN),
                nearest_lane,
                by_lanes,
                exits.sector_probabilities(views),
                by_both,
            )
            guesses.append(np.stack(scores, 1).argmax(2))
        right, vehicle = np.concatenate(guesses) == taken[:, None], samples.outcomes.vehicle
        rows.append([name, len(samples), len(np.unique(vehicle)), *right.mean(0)[:-1], _share(right[:, -1], vehicle)])
    header = ["Samples", "Count", "Vehicles", "Straight on", "Nearest lane", "Lane model", "Exit model", "Both"]
    return markdown_table(header, rows) if rows else "No vehicle chose an exit at a mapped junction."


def _share(right: Mask, vehicle: Ints) -> Estimate:
    return bootstrap(lambda rows: right[rows].mean(), vehicle, 200)
