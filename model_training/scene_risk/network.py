"""A classifier on a graph kernel's explicit features, with each node's attributes beside its own substructures."""

import torch
from torch import Tensor, nn

from risk_assessment.attributes import ATTRIBUTES
from risk_assessment.scene_classifier import IMPOSSIBLE

MEMBERS = 5
HIDDEN = 32
SUBTREE_RANK = 4
OUTPUTS = 4  # MEDIUM or more, HIGH, and two that only help training
NOBODY = -12.0  # log odds of a graph with no scored node


class SceneRiskNetwork(nn.Module):
    """An ensemble in one set of tensors. A scene's odds are the sum of its nodes', which says who drives them."""

    mean: Tensor
    scale: Tensor
    calibration: Tensor

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.graph_weights = nn.Parameter(torch.zeros(vocabulary, MEMBERS * OUTPUTS))
        self.node_weights = nn.Parameter(torch.zeros(vocabulary, MEMBERS * SUBTREE_RANK))
        sizes = [(len(ATTRIBUTES) + SUBTREE_RANK, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, OUTPUTS)]
        self.weights = nn.ParameterList(torch.randn(MEMBERS, *size) / (3 * size[0]) ** 0.5 for size in sizes)
        self.biases = nn.ParameterList(torch.zeros(MEMBERS, 1, size[1]) for size in sizes)
        self.register_buffer("mean", torch.zeros(len(ATTRIBUTES)))
        self.register_buffer("scale", torch.ones(len(ATTRIBUTES)))
        self.register_buffer("calibration", torch.tensor([[1.0, 1.0], [0.0, 0.0]]))

    def nodes(self, features: Tensor, attributes: Tensor, scored: Tensor) -> Tensor:
        """MEMBERS x graphs x nodes x OUTPUTS. `features` covers every node; the others may cover only the first few."""
        count = attributes.shape[1]
        known = (features > 0).unsqueeze(-1)
        whole = (nn.functional.embedding(features, self.graph_weights) * known).sum((1, 2))
        own = (nn.functional.embedding(features[:, :count], self.node_weights) * known[:, :count]).sum(2)
        plain = ((attributes - self.mean) * self.scale).flatten(0, 1).expand(MEMBERS, -1, -1)
        values = torch.cat([plain, own.reshape(-1, MEMBERS, SUBTREE_RANK).transpose(0, 1)], -1)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = (nn.functional.silu(values) if layer else values) @ weight + bias
        values = values.reshape(MEMBERS, -1, count, OUTPUTS) + whole.reshape(-1, MEMBERS, 1, OUTPUTS).transpose(0, 1)
        return torch.where(scored.unsqueeze(-1), values, IMPOSSIBLE)

    def forward(self, features: Tensor, attributes: Tensor, scored: Tensor) -> tuple[Tensor, Tensor]:
        """Calibrated log odds of MEDIUM or more and of HIGH, and each node's share of the latter."""
        nodes = self.nodes(features, attributes, scored)[..., :2]
        log_odds = pooled(nodes).mean(0) * self.calibration[0] + self.calibration[1]
        return log_odds, nodes[..., 1].mean(0).softmax(-1)


def pooled(nodes: Tensor) -> Tensor:
    return nodes.logsumexp(2).clamp(min=NOBODY)
