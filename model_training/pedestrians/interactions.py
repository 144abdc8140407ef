"""Apollo's two ways of summing up the neighbours' hidden states."""

import torch
from torch import Tensor, nn

from trajectory_prediction.pedestrians.features import NOBODY, VEHICLE

NEIGHBOUR_WIDTH = 32
GRID_CELLS, GRID_CELL_SIZE = 4, 2.0  # a side, m
HEADS = 4


def squash(values: Tensor) -> Tensor:
    """Nearly linear at walking scale, and slow-growing beyond it."""
    return values * torch.rsqrt(1 + values.abs())


def length(xy: Tensor) -> Tensor:
    return torch.sqrt(xy[..., 0] ** 2 + xy[..., 1] ** 2 + 1e-8)


class NeighbourEncoder(nn.Module):
    """An LSTM over each neighbour's track, as the person sees it."""

    def __init__(self, step_time: float) -> None:
        super().__init__()
        self.step_time = step_time
        self.lstm = nn.LSTM(9, NEIGHBOUR_WIDTH)

    def forward(self, tracks: Tensor, kinds: Tensor, own_velocity: Tensor) -> Tensor:
        tracks = tracks.permute(2, 0, 1, 3)
        position, velocity = tracks[1:], (tracks[1:] - tracks[:-1]) / self.step_time
        relative = velocity - own_velocity[:, None]
        is_vehicle = (kinds == VEHICLE).float().expand(position.shape[:-1])
        scalars = torch.stack([length(position) / 2, 2 * length(relative), 2 * is_vehicle], -1)
        steps = squash(torch.cat([position / 2, velocity, 2 * relative, scalars], -1))
        _, (hidden, _) = self.lstm(steps.flatten(1, 2))
        states: Tensor = hidden.reshape(-1, kinds.shape[1], NEIGHBOUR_WIDTH)
        return states


class GridPooling(nn.Module):
    """Adds up the states in each cell of a grid around the person."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = nn.Linear(GRID_CELLS**2 * NEIGHBOUR_WIDTH, width)

    def forward(self, own: Tensor, states: Tensor, positions: Tensor, kinds: Tensor) -> Tensor:
        cell = torch.floor(positions / GRID_CELL_SIZE + GRID_CELLS / 2)
        along, across = (cell[..., axis, None] == torch.arange(GRID_CELLS) for axis in (0, 1))
        inside = (along[..., None] & across[..., None, :]).flatten(2) & (kinds != NOBODY)[..., None]
        pooled: Tensor = self.output((inside.float().transpose(1, 2) @ states).flatten(1))
        return pooled


class Attention(nn.Module):
    """Weights the states by scores from both parties' hidden states. Attending to nobody is a choice too."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, NEIGHBOUR_WIDTH)
        self.key = nn.Linear(NEIGHBOUR_WIDTH, NEIGHBOUR_WIDTH)
        self.score = nn.Linear(NEIGHBOUR_WIDTH, HEADS)
        self.output = nn.Linear(HEADS * NEIGHBOUR_WIDTH, width)

    def forward(self, own: Tensor, states: Tensor, positions: Tensor, kinds: Tensor) -> Tensor:
        scores = 3 * self.score(torch.relu(self.key(states) + self.query(own)[:, None]))
        scores = (scores - 1e4 * (kinds == NOBODY).float()[..., None]).transpose(1, 2)
        weights = torch.softmax(nn.functional.pad(scores, (1, 0)), -1)[..., 1:]
        attended: Tensor = self.output((weights @ states).flatten(1))
        return attended
