"""Apollo's junction exit network: a CNN on the picture, joined to the sectors by an MLP."""

import torch
from torch import Tensor, nn

from model_training.vehicles.scales import Squash
from trajectory_prediction.vehicles.junction_view import (
    FULL,
    MOTION_FEATURES,
    RASTER_CHANNELS,
    SECTOR_FEATURES,
    SECTORS,
)

PICTURE_SIZE, WIDTH = 32, 64


def _small_cnn() -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(len(RASTER_CHANNELS), 8, 4, 2, 1),
        nn.ReLU(),
        nn.Conv2d(8, 16, 3, 2, 1),
        nn.ReLU(),
        nn.Conv2d(16, 16, 3, 2, 1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Dropout(0.2),
        nn.Linear(16 * 4 * 4, PICTURE_SIZE),
        nn.ReLU(),
    )


class JunctionExitNetwork(nn.Module):
    """One MLP scores every sector, so that what is learned of one exit holds for the others."""

    def __init__(self) -> None:
        super().__init__()
        self.picture = _small_cnn()
        self.squash_sector, self.squash_motion = Squash(SECTOR_FEATURES), Squash(MOTION_FEATURES)
        self.whole = nn.Linear(PICTURE_SIZE + len(MOTION_FEATURES) + SECTORS * len(SECTOR_FEATURES), WIDTH)
        self.sector = nn.Linear(len(SECTOR_FEATURES), WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def logits(self, raster: Tensor, sectors: Tensor, motion: Tensor) -> Tensor:
        scaled = self.squash_sector(sectors)
        whole = self.whole(torch.cat([self.picture(raster / FULL), self.squash_motion(motion), scaled.flatten(1)], 1))
        scores: Tensor = self.score(whole[:, None] + self.sector(scaled))[..., 0]
        return scores + (sectors[..., SECTOR_FEATURES.index("has_exit")] - 1) * 1e4

    def forward(self, raster: Tensor, sectors: Tensor, motion: Tensor) -> Tensor:
        return self.logits(raster, sectors, motion).softmax(1)
