"""What the tests of the two installs share."""

import subprocess
from pathlib import Path

from drive_logs.bags.reader import open_bag
from drive_logs.scripted import crowd
from drive_logs.sensors import sense
from roadcast_cli.main import main
from roadcast_runtime.bag_inputs import write_arrivals

PROJECT = Path(__file__).parents[2]
PACKAGES = sorted(path.parent.name for path in PROJECT.glob("*/__init__.py") if path.parent.name != "benchmarks")


def assert_complete(site_packages):
    """Every source, model, card and definition is installed."""
    files = [path for package in PACKAGES for path in (PROJECT / package).rglob("*") if path.is_file()]
    wanted = {path.relative_to(PROJECT) for path in files if "__pycache__" not in path.parts}
    wanted |= {Path("roadcast_core/msg", path.name) for path in PROJECT.glob("msg/*.msg")}
    assert any(path.suffix == ".onnx" for path in wanted)
    assert [path for path in sorted(wanted) if not (site_packages / path).is_file()] == []


def read_forecasts(path):
    with open_bag(path) as bag:
        return list(bag.messages(["/roadcast/forecast"]))


def assert_replays_like_the_checkout(program, folder, environment):
    bag = write_arrivals(folder / "in.mcap", sense(crowd(8, 2.0)))
    subprocess.run([program, "replay", "in.mcap", "--output", "out.mcap"], cwd=folder, env=environment, check=True)
    assert main(["replay", str(bag), "--output", str(folder / "own.mcap")]) == 0
    forecasts = read_forecasts(folder / "out.mcap")
    assert len(forecasts) >= 49
    assert forecasts == read_forecasts(folder / "own.mcap")
