"""Parameters of the cut-in stage."""

from typing import Literal

from roadcast_core.parameters.fields import Group, file, number, setting


class CutInParameters(Group):
    false_alarms_per_hour: float = number(
        12.0, "1/h", 1, 200, "False warnings per hour of one neighbour's time; more gives earlier ones.", tunable=True
    )
    overtaking_side: Literal["left", "right"] = setting(
        "left", "Where the faster lanes are: right in left-hand traffic."
    )
    method: Literal["residual_bilstm", "paper"] = setting(
        "residual_bilstm", "Our Residual BiLSTM, or the paper's on its eight features, which is slower and warns later."
    )
    model: str = file("ONNX file from `roadcast train`; empty uses the shipped model.")
