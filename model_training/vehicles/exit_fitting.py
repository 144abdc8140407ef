"""Trains the junction exit network."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from model_training.vehicles.exit_network import JunctionExitNetwork
from model_training.vehicles.optimiser import descend
from model_training.vehicles.samples import Samples
from model_training.vehicles.scales import scales_of
from model_training.vehicles.targets import NO_SECTOR, exits_taken
from trajectory_prediction.vehicles.junction_view import MOTION_FEATURES, RASTER_CHANNELS, SECTOR_FEATURES, SECTORS

BATCH = 96
LABEL_DOUBT = 0.05  # of the probability goes to the other exits, as a new junction is less familiar than these

Labelled = tuple[Tensor, Tensor, Tensor, Tensor]  # raster, sectors, motion and the sector taken


def labelled_exits(samples: Samples) -> Labelled:
    taken, views = exits_taken(samples), samples.situation.views
    assert views is not None
    rows = taken != NO_SECTOR
    raster, sectors, motion, label = (
        torch.from_numpy(values[rows]) for values in (views.raster, views.sectors, views.motion, taken)
    )
    return raster, sectors, motion, label


def fit_exits(
    network: JunctionExitNetwork, pools: Sequence[tuple[Labelled, float]], steps: int, rate: float, batch: int = BATCH
) -> None:
    """Each pool comes with its share of a batch. Half the samples are mirrored, so either side of the road works."""
    total = sum(share for _, share in pools)
    opposite = -torch.arange(SECTORS) % SECTORS
    colour_signs = torch.tensor([-1.0 if name == "lane_leftward" else 1.0 for name in RASTER_CHANNELS])[:, None, None]
    sector_signs, motion_signs = scales_of(SECTOR_FEATURES)[1], scales_of(MOTION_FEATURES)[1]

    def batch_loss() -> Tensor:
        draws = [(pool, torch.randint(len(pool[0]), (round(batch * share / total) + 1,))) for pool, share in pools]
        raster, sectors, motion, label = (torch.cat([pool[k][rows] for pool, rows in draws]) for k in range(4))
        raster = raster.float()
        raster[::2], motion[::2] = raster[::2].flip(3) * colour_signs, motion[::2] * motion_signs
        sectors[::2], label[::2] = sectors[::2, opposite] * sector_signs, opposite[label[::2]]
        exits = sectors[..., SECTOR_FEATURES.index("has_exit")]
        wanted = (1 - LABEL_DOUBT) * torch.eye(SECTORS)[label] + LABEL_DOUBT * exits / exits.sum(1, keepdim=True)
        return cross_entropy(network.logits(raster, sectors, motion), wanted)

    descend(network, batch_loss, steps, rate)
