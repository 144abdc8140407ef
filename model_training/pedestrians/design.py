"""The choices that define one network."""

from dataclasses import dataclass, replace

from roadcast_core.parameters.pedestrians import Interaction, Loss
from roadcast_core.predictions import MAX_MODES
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES, PATH_POINTS, PATH_STEP

INTERACTION_NAMES = {"none": "no interaction", "grid": "grid pooling", "attention": "attention"}
LOSS_NAMES = {"mse": "MSE", "gaussian": "Gaussian likelihood", "distance": "distance loss"}
COMPARED: tuple[tuple[Interaction, Loss], ...] = (
    ("attention", "mse"),
    ("attention", "gaussian"),
    ("none", "distance"),
    ("grid", "distance"),
    ("attention", "distance"),
)


@dataclass(frozen=True)
class Design:
    """The defaults are the deployed setting."""

    interaction: Interaction = "attention"
    loss: Loss = "distance"
    modes: int = MAX_MODES
    frames: int = HISTORY_SAMPLES
    frame_time: float = FRAME
    frames_per_step: int = 6  # the encoder reads this many frames at a time
    neighbour_step_time: float = 0.6
    steps: int = PATH_POINTS - 1
    step_time: float = PATH_STEP
    scored_steps: int = 6  # modes compete over these; every sample has them
    width: int = 96

    def varied(self, interaction: Interaction, loss: Loss) -> "Design":
        """Apollo's two losses go with a single path."""
        return replace(self, interaction=interaction, loss=loss, modes=self.modes if loss == "distance" else 1)

    @property
    def title(self) -> str:
        return f"LSTM, {INTERACTION_NAMES[self.interaction]}, {LOSS_NAMES[self.loss]}"
