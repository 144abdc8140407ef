"""The paper's three networks, and the Residual BiLSTM that is shipped."""

import torch
from torch import Tensor, nn

from cutin_prediction import features, paper_features
from cutin_prediction.estimators import HORIZONS
from roadcast_core.predictions import Intent

PAPER_LAYERS, PAPER_UNITS, PAPER_DROPOUT = 3, 32, 0.75
LAYERS, UNITS, DROPOUT = 2, 16, 0.1
MEMBERS = 3
RARE = -5.5  # logit of a crossing in any one half second, before training


class LstmStack(nn.Module):
    """Returns each direction's last output. A residual stack's input must be as wide as its output."""

    def __init__(
        self, inputs: int, units: int, layers: int, dropout: float, *, both_ways: bool, residual: bool
    ) -> None:
        super().__init__()
        self.units, self.residual, self.width = units, residual, units * (1 + both_ways)
        widths = [inputs] + [self.width] * (layers - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(width, units, batch_first=True, bidirectional=both_ways) for width in widths
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, steps: Tensor) -> Tensor:
        for layer in self.layers:
            output = layer(steps)[0]
            if layer is not self.layers[-1]:
                output = self.dropout(output)
            steps = steps + output if self.residual else output
        return torch.cat([steps[:, -1, : self.units], steps[:, 0, self.units :]], 1)


class PaperNetwork(nn.Module):
    """Standardises the eight features and returns the probabilities of the four intents."""

    mean: Tensor
    scale: Tensor

    def __init__(self, *, both_ways: bool = True, residual: bool = True) -> None:
        super().__init__()
        count = len(paper_features.FEATURES)
        self.register_buffer("mean", torch.zeros(count))
        self.register_buffer("scale", torch.ones(count))
        width = 2 * PAPER_UNITS if residual else count
        self.widen = nn.Linear(count, width) if residual else nn.Identity()
        self.stack = LstmStack(width, PAPER_UNITS, PAPER_LAYERS, PAPER_DROPOUT, both_ways=both_ways, residual=residual)
        self.head = nn.Linear(self.stack.width, len(Intent))

    def logits(self, steps: Tensor) -> Tensor:
        standard = ((steps - self.mean) / self.scale).clamp(-features.FEATURE_LIMIT, features.FEATURE_LIMIT)
        logits: Tensor = self.head(self.stack(self.widen(standard)))
        return logits

    def forward(self, steps: Tensor) -> Tensor:
        return self.logits(steps).softmax(1)


class Member(nn.Module):
    """Returns, for each half second ahead, the logit of crossing in it if the vehicle has not crossed before."""

    def __init__(self) -> None:
        super().__init__()
        width, context = 2 * UNITS, len(features.CONTEXT_FEATURES)
        self.step_in = nn.Linear(len(features.STEP_FEATURES), width)
        self.context_in = nn.Linear(context, width, bias=False)
        self.stack = LstmStack(width, UNITS, LAYERS, DROPOUT, both_ways=True, residual=True)
        self.head = nn.Sequential(nn.Linear(width + context, width), nn.SiLU(), nn.Linear(width, len(HORIZONS)))

    def forward(self, steps: Tensor, context: Tensor) -> Tensor:
        summary = self.stack(self.step_in(steps) + self.context_in(context)[:, None])
        logits: Tensor = self.head(torch.cat([summary, context], 1)) + RARE
        return logits


class Ensemble(nn.Module):
    """Returns the probability of a crossing within each horizon. With so few events, one network is a lucky draw."""

    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member() for _ in range(MEMBERS))

    def forward(self, steps: Tensor, context: Tensor) -> Tensor:
        return crossed_by(torch.stack([member(steps, context) for member in self.members]).mean(0))


def crossed_by(logits: Tensor) -> Tensor:
    return 1 - torch.exp(-nn.functional.softplus(logits).cumsum(1))
