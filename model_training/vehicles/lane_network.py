"""Apollo's lane choice network, with heads for the motion along each route."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from model_training.vehicles.scales import Squash
from roadcast_core.timebase import PATH_POINTS, PATH_STEP, PATH_TIMES
from trajectory_prediction.vehicles.features import (
    HISTORY_FEATURES,
    HISTORY_STEPS,
    LANE_FEATURES,
    ROUTE_FEATURES,
    VEHICLE_FEATURES,
)
from trajectory_prediction.vehicles.profiles import CENTRAL, LANE_CHANGE, SAMPLED_ACCELERATIONS, SPEED_MODES

LSTM_STEPS, LSTM_SIZE = 6, 32
WIDTH, LANE_SIZE, SURROUNDINGS_SIZE = 128, 8, 16
DROPOUT = 0.1
BRAKING, ACCELERATING = 7.0, 4.0  # m/s^2, the most that it can predict
SPEED_CORRECTION = 2.0  # m/s by which it may differ from the tracker on the present speed
WIDENING = 1.2  # of the sigmas, as errors are larger on new vehicles than on those trained on
SECONDS = 5
OFFSET_KNOTS, SIGMA_KNOTS = (0.0, 1.0, 2.0, 3.5, 5.0), (0.5, 2.0, 5.0)  # s
MOTION_SIZE = 1 + SECONDS + len(OFFSET_KNOTS) - 1
USUAL_SIGMA = ((0.15, 0.6, 1.5), (0.1, 0.3, 0.5))  # m along and across, at SIGMA_KNOTS

SPEED = VEHICLE_FEATURES.index("speed")
VALID, OFFSET, CHANGE = (ROUTE_FEATURES.index(name) for name in ("valid", "offset", "change"))


class Motion(NamedTuple):
    """As in `Profiles`, for Q routes."""

    share_logits: Tensor
    along: Tensor
    offset: Tensor
    sigma: Tensor


def _between(knots: tuple[float, ...]) -> Tensor:
    """Knots x times: linear interpolation as a matrix."""
    return torch.tensor(np.array([np.interp(PATH_TIMES, knots, row) for row in np.eye(len(knots))])).float()


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(DROPOUT))


class LaneChoiceNetwork(nn.Module):
    """An LSTM encodes the history, a 1D CNN each lane, and pooling over lanes the surroundings."""

    def __init__(self) -> None:
        super().__init__()
        self.squash_history, self.squash_vehicle = Squash(HISTORY_FEATURES), Squash(VEHICLE_FEATURES)
        self.squash_lane, self.squash_route = Squash(LANE_FEATURES), Squash(ROUTE_FEATURES)
        history_size = HISTORY_STEPS * len(HISTORY_FEATURES)
        self.lstm = nn.LSTM(history_size // LSTM_STEPS, LSTM_SIZE)
        self.vehicle = nn.Linear(LSTM_SIZE + len(VEHICLE_FEATURES), WIDTH)
        self.lane = nn.Sequential(nn.Conv1d(len(LANE_FEATURES), LANE_SIZE, 3, 2), nn.ReLU(), nn.Flatten())
        self.route = nn.Linear(LANE_SIZE * 4 + len(ROUTE_FEATURES), WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.pooled = _layer(WIDTH, SURROUNDINGS_SIZE)
        self.surroundings = nn.Linear(SURROUNDINGS_SIZE, WIDTH)
        self.joint = nn.Linear(WIDTH, WIDTH)
        self.choice = nn.Linear(WIDTH, 1)
        self.decoder = _layer(WIDTH, WIDTH)
        self.motion = nn.Linear(WIDTH, SPEED_MODES * MOTION_SIZE)
        self.scatter = nn.Linear(WIDTH, SPEED_MODES * (1 + 2 * len(SIGMA_KNOTS)))
        for head in (self.motion, self.scatter):
            head.weight.data *= 0.1
            nn.init.zeros_(head.bias)
        self.motion.bias.data.view(SPEED_MODES, -1)[:, 1 : 1 + SECONDS] = torch.tensor(SAMPLED_ACCELERATIONS)[:, None]

        gained = np.clip(PATH_TIMES - np.arange(SECONDS)[:, None], 0, 1)
        trapezoids = np.triu(np.ones((PATH_POINTS, PATH_POINTS))) - np.eye(PATH_POINTS) / 2
        trapezoids[0] -= 0.5
        is_side_mode = np.arange(SPEED_MODES) != CENTRAL
        self._gained, self._trapezoids, self._lane_change, self._is_side_mode, self._log_sigma = (
            torch.tensor(values).float()
            for values in (gained, trapezoids * PATH_STEP, LANE_CHANGE, is_side_mode[:, None], np.log(USUAL_SIGMA))
        )
        self._offsets, self._sigmas = _between(OFFSET_KNOTS)[1:], _between(SIGMA_KNOTS)

    def encode(self, history: Tensor, vehicle: Tensor, lanes: Tensor, routes: Tensor) -> tuple[Tensor, Tensor]:
        """N x R logits, and N x R encodings to decode. `lanes` and `routes` have N times R rows."""
        count = history.shape[0]
        steps = self.squash_history(history).reshape(count, LSTM_STEPS, -1).transpose(0, 1)
        own = self.vehicle(torch.cat([self.lstm(steps)[1][0][0], self.squash_vehicle(vehicle)], 1))
        shape = self.lane(self.squash_lane(lanes.transpose(1, 2)).transpose(1, 2))
        route = self.route(torch.cat([shape, self.squash_route(routes)], 1)).reshape(count, -1, WIDTH)
        each = self.dropout(torch.relu(own[:, None] + route))
        valid = routes[:, VALID].reshape(count, -1, 1)
        surroundings = self.surroundings((self.pooled(each) * valid).amax(1))
        joint = each + torch.relu(self.joint(each) + surroundings[:, None])
        return (self.choice(joint) + (valid - 1) * 1e4)[..., 0], joint

    def decode(self, encoding: Tensor, speed: Tensor, routes: Tensor) -> Motion:
        """Speeds are built from bounded accelerations, and offsets from a kinematic guess, so both start right."""
        hidden = encoding + self.decoder(encoding)
        motion = self.motion(hidden).reshape(-1, SPEED_MODES, MOTION_SIZE)
        motion = motion + self._is_side_mode * motion[:, CENTRAL : CENTRAL + 1].detach()
        present = speed[:, None, None] + (0.3 * motion[..., :1]).clamp(-SPEED_CORRECTION, SPEED_CORRECTION)
        speeds = present + motion[..., 1 : 1 + SECONDS].clamp(-BRAKING, ACCELERATING) @ self._gained
        # The leak lets a standing vehicle learn to start; the stage removes what reversing it leaves.
        along = nn.functional.leaky_relu(speeds, 0.1) @ self._trapezoids
        guess = routes[:, OFFSET, None] * (1 - routes[:, CHANGE, None].abs() * self._lane_change)
        offset = guess[:, None] + motion[..., 1 + SECONDS :] @ self._offsets
        scatter = self.scatter(hidden).reshape(-1, SPEED_MODES, 1 + 2 * len(SIGMA_KNOTS))
        knots = scatter[..., 1:].reshape(-1, SPEED_MODES, 2, len(SIGMA_KNOTS)).clamp(-1.5, 2.0) + self._log_sigma
        return Motion(scatter[..., 0], along, offset, (knots.exp() @ self._sigmas).transpose(2, 3))

    def forward(self, history: Tensor, vehicle: Tensor, lanes: Tensor, routes: Tensor) -> tuple[Tensor, ...]:
        """The columns of `Profiles`, with the routes laid end to end."""
        logits, encodings = self.encode(history, vehicle, lanes, routes)
        speed = vehicle[:, SPEED, None].expand_as(logits).reshape(-1)
        motion = self.decode(encodings.reshape(-1, WIDTH), speed, routes)
        return logits.softmax(1).reshape(-1), motion.share_logits.softmax(1), *motion[1:3], WIDENING * motion.sigma
