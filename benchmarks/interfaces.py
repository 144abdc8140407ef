"""What each command and the Python API cost, start-up included."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scenes import crowd_arrivals
from roadcast_cli.model_commands import DEFAULT_DATA, MODELS
from roadcast_runtime.bag_inputs import write_arrivals

Row = dict[str, object]
ROADCAST = (sys.executable, "-m", "roadcast_cli")
TO_DATAFRAME = "import sys; from roadcast_runtime import api; api.to_dataframe(api.replay(sys.argv[1]))"


def _cost(name: str, given: str, *command: object) -> Row:
    measure = [sys.executable, str(Path(__file__).with_name("cost_of.py")), *map(str, command)]
    wall, cpu, memory = map(float, subprocess.check_output(measure).split())
    return {"Interface": name, "Input": given, "Wall, s": wall, "CPU, s": cpu, "Peak, MB": round(memory / 1e6)}


def commands(long_seconds: float, folder: Path) -> Iterator[Row]:
    yield _cost("`--version`", "", *ROADCAST, "--version")
    output = folder / "forecasts.mcap"
    for users, seconds in ((16, 1.0), (16, long_seconds), (64, long_seconds)):
        bag, given = write_arrivals(folder / "in.mcap", crowd_arrivals(users, seconds)), f"{users} users, {seconds:g} s"
        yield _cost("`replay`", given, *ROADCAST, "replay", bag, "--output", output)
        yield _cost("`inspect`", given, *ROADCAST, "inspect", bag)
        yield _cost("`report`", given, *ROADCAST, "report", output)
        yield _cost("API, to a DataFrame", given, sys.executable, "-c", TO_DATAFRAME, bag)


def training(efforts: list[float], folder: Path) -> Iterator[Row]:
    for model in MODELS:
        for effort in efforts:
            options = "--data", DEFAULT_DATA, "--effort", effort, "--output", folder / model
            yield _cost(f"`train {model}`", f"effort {effort:g}", *ROADCAST, "train", model, *options)
