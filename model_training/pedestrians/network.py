"""The social LSTM. It works in each person's own frame, so turning the scene turns the answer and nothing else."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from model_training.pedestrians.design import Design
from model_training.pedestrians.interactions import Attention, GridPooling, NeighbourEncoder, squash
from trajectory_prediction.pedestrians.features import TRAITS

LEAST_SIGMA = 0.03  # m
MOST_RHO = 0.9


class Mixture(NamedTuple):
    """M modes over S steps, in the frame whose x axis is `forward`. Mode 0 is the likeliest."""

    log_probabilities: Tensor  # M x N
    points: Tensor  # S x 2 x M x N
    sigmas: Tensor  # S x 2 x M x N
    rho: Tensor  # S x M x N
    forward: Tensor  # N x 2, unit vectors


def into_frame(xy: Tensor, forward: Tensor) -> Tensor:
    """N x ... x 2 vectors along and to the left of each row's `forward`."""
    axes = torch.stack([forward, torch.stack([-forward[:, 1], forward[:, 0]], -1)], -1)
    return (xy.flatten(1, -2) @ axes).reshape(xy.shape)


class SocialLstm(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, width = design, design.width
        self.look_backs = [*range(design.frames_per_step, design.frames, design.frames_per_step)]
        velocities = len(self.look_backs) + 1
        self.encoder = nn.LSTM(2 * design.frames_per_step + 3, width)
        self.present = nn.Linear(2 * velocities + 2 + len(TRAITS), width)
        if design.interaction != "none":
            self.neighbours = NeighbourEncoder(design.neighbour_step_time)
            self.interaction = {"grid": GridPooling, "attention": Attention}[design.interaction](width)
        self.mix = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.SiLU(), nn.Linear(2 * width, 2 * width), nn.SiLU())
        self.start = nn.Linear(2 * width, 2 * width)
        self.blend = nn.Linear(2 * width, velocities)
        self.odds = nn.Linear(2 * width, design.modes)
        self.departure = nn.Linear(2 * width, 2 * design.modes)
        self.decoder = nn.LSTMCell(2 * design.modes, width)
        self.step = nn.Linear(width, 2 * design.modes)
        self.spread = nn.Linear(width, 3 * design.modes)

    def mixture(
        self, track: Tensor, velocity: Tensor, traits: Tensor, neighbour_tracks: Tensor, neighbour_kinds: Tensor
    ) -> Mixture:
        design = self.design
        spans = torch.tensor(self.look_backs)
        velocities = torch.cat([velocity[:, None], -track[:, -1 - spans] / (design.frame_time * spans[:, None])], 1)
        recent = velocities[:, :3].mean(1) + torch.tensor([1e-5, 0.0])
        forward = nn.functional.normalize(recent, dim=-1)
        velocities, recent = into_frame(velocities, forward), into_frame(recent[:, None], forward)

        own = self._encode(into_frame(track, forward), velocities, recent, traits)
        if design.interaction == "none":
            # Export drops unused inputs, and the stage feeds every model the same ones.
            social = 0 * (own + neighbour_tracks[:, 0, 0, :1] + neighbour_kinds[:, :1])
        else:
            around = into_frame(neighbour_tracks, forward)
            states = self.neighbours(around, neighbour_kinds, recent[:, 0])
            social = self.interaction(own, states, around[:, :, -1], neighbour_kinds)
        context = self.mix(torch.cat([own, social], -1))

        # Modes depart from a blend of measured velocities, so steady motion carries on at any speed.
        steady = (torch.softmax(self.blend(context), -1)[..., None] * velocities).sum(1)
        departures, spread = self._decode(context)
        points = torch.cumsum(steady.T[:, None] + departures, 0) * design.step_time
        growth = design.step_time * torch.arange(1, design.steps + 1)[:, None, None, None] / 4
        sigmas = LEAST_SIGMA + growth * nn.functional.softplus(2 * spread[:, :2])
        odds = self.odds(context).T
        odds = torch.cat([torch.zeros_like(odds[:1]), -0.01 - nn.functional.softplus(2 * odds[1:])])
        return Mixture(torch.log_softmax(odds, 0), points, sigmas, MOST_RHO * torch.tanh(spread[:, 2]), forward)

    def forward(
        self, track: Tensor, velocity: Tensor, traits: Tensor, neighbour_tracks: Tensor, neighbour_kinds: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Probabilities (N x M), points (N x M x S x 2) and their sigma_x, sigma_y and rho, on the inputs' axes."""
        mixture = self.mixture(track, velocity, traits, neighbour_tracks, neighbour_kinds)
        cos, sin = mixture.forward.unbind(-1)
        along, across = mixture.points.unbind(1)
        points = torch.stack([cos * along - sin * across, sin * along + cos * across])
        a, b = mixture.sigmas.unbind(1)
        aa, bb, ab = a * a, b * b, mixture.rho * a * b
        sigma_x = torch.sqrt(cos * cos * aa - 2 * cos * sin * ab + sin * sin * bb)
        sigma_y = torch.sqrt(sin * sin * aa + 2 * cos * sin * ab + cos * cos * bb)
        rho = (cos * sin * (aa - bb) + (cos * cos - sin * sin) * ab) / (sigma_x * sigma_y)
        spread = torch.stack([sigma_x, sigma_y, rho])
        return mixture.log_probabilities.exp().T, points.permute(3, 2, 1, 0), spread.permute(3, 2, 1, 0)

    def _encode(self, track: Tensor, velocities: Tensor, recent: Tensor, traits: Tensor) -> Tensor:
        design = self.design
        ago = design.frame_time * torch.arange(design.frames - 1, -1, -1)[:, None]
        wander = track + recent * ago
        moves = torch.cat([torch.zeros_like(wander[:, :1]), wander[:, 1:] - wander[:, :-1]], 1) / design.frame_time
        chunks = design.frames // design.frames_per_step
        speed = recent[..., :1]
        steps = [
            4 * moves.reshape(-1, chunks, 2 * design.frames_per_step),
            2 * wander[:, :: design.frames_per_step],
            speed.expand(-1, chunks, -1),
        ]
        _, (hidden, _) = self.encoder(squash(torch.cat(steps, -1)).transpose(0, 1))
        present = [5 * (velocities - recent).flatten(1), 2 * speed[:, 0] - 2, torch.log(speed[:, 0] + 0.05), 2 * traits]
        own: Tensor = hidden[0] + self.present(squash(torch.cat(present, -1)))
        return own

    def _decode(self, context: Tensor) -> tuple[Tensor, Tensor]:
        """Step by step, each step's velocities being the next one's input. One state carries all the modes."""
        hidden, cell = self.start(context).chunk(2, -1)
        departure = self.departure(context)
        departures, states = [], []
        for _ in range(self.design.steps):
            hidden, cell = self.decoder(departure, (hidden, cell))
            departure = departure + self.step(hidden) / 4
            departures.append(departure.T)
            states.append(hidden)
        shape = self.design.steps, 2, self.design.modes, -1
        spread = self.spread(torch.stack(states)).transpose(1, 2).reshape(self.design.steps, 3, self.design.modes, -1)
        return torch.stack(departures).reshape(shape), spread
