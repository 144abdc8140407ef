"""The gradient descent that the vehicle networks share."""

from collections.abc import Callable

import torch
from tqdm import trange

WEIGHT_DECAY = 0.1


def descend(network: torch.nn.Module, batch_loss: Callable[[], torch.Tensor], steps: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / steps))
    network.train()
    for _ in trange(steps, desc="Training", leave=False, disable=None):
        optimiser.zero_grad()
        torch.autograd.backward(batch_loss())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        schedule.step()
    network.eval()
