"""Adds neighbours that the recorded person never saw, and so ignores, and takes others' company away.

VRU records one person at a time, and the other sets only slow cars that people give way to. Without these the network
would take solitude for a kerb, and any passing vehicle for a reason to stop.
"""

import torch

from model_training.pedestrians.design import Design
from model_training.pedestrians.fitting import BATCH, Batch
from trajectory_prediction.pedestrians.features import (
    LOOK_AHEAD,
    NEAREST_PEOPLE,
    NEIGHBOUR_FRAMES,
    NOBODY,
    VEHICLE,
    VEHICLE_RANGE,
)

PEOPLE_CHANCE, VEHICLE_CHANCE = 0.2, 0.2
SOLITUDE_CHANCE = 0.1
FASTEST_VEHICLE = 20.0  # m/s
PARKED_SHARE = 0.25


def add_bystanders(batch: Batch) -> None:
    tracks, kinds = batch["neighbour_tracks"], batch["neighbour_kinds"]
    people = slice(NEAREST_PEOPLE)
    lonely = (kinds[:, people] == NOBODY).all(1) & (torch.rand(BATCH) < PEOPLE_CHANCE)
    lenders = torch.multinomial((kinds[:, people] != NOBODY).any(1) + 1e-6, BATCH, replacement=True)[lonely]
    tracks[lonely, people] = tracks[lenders, people]
    kinds[lonely, people] = kinds[lenders, people] * (
        torch.rand(len(lenders), NEAREST_PEOPLE) < torch.rand(len(lenders), 1)
    )
    kinds[torch.rand(BATCH) < SOLITUDE_CHANCE] = NOBODY

    times = torch.from_numpy(NEIGHBOUR_FRAMES - NEIGHBOUR_FRAMES[-1]) * Design.frame_time - LOOK_AHEAD
    for slot in range(NEAREST_PEOPLE, kinds.shape[1]):
        free = (kinds[:, slot] == NOBODY) & (torch.rand(BATCH) < VEHICLE_CHANCE)
        velocity = _any_vectors(FASTEST_VEHICLE) * (torch.rand(BATCH, 1) > PARKED_SHARE)
        soon = LOOK_AHEAD * batch["velocity"] + _any_vectors(VEHICLE_RANGE)
        tracks[free, slot] = (soon[:, None] + velocity[:, None] * times[:, None])[free]
        kinds[free, slot] = VEHICLE


def _any_vectors(longest: float) -> torch.Tensor:
    return longest * torch.rand(BATCH, 1) * torch.nn.functional.normalize(torch.randn(BATCH, 2))
