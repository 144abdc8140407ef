"""The choices that define one network."""

from dataclasses import dataclass
from typing import Literal

from roadcast_core.predictions import MAX_MODES
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES, PATH_POINTS, PATH_STEP

Interaction = Literal["none", "grid", "attention"]
Loss = Literal["mse", "gaussian", "distance"]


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
    width: int = 64
