"""How often `roadcast inspect` corrects a planted mistake in real drives: `python -m benchmarks.inspection DATA`."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from drive_analysis.inspection.evidence import Evidence
from drive_analysis.inspection.inspection import MOTION_CHECKS
from drive_logs.datasets import hundred_car, kitti
from roadcast_core.measurements import Arrival
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import changed, from_flat

EGO_MISTAKES: dict[str, dict[str, object]] = {
    "none": {},
    "km/h": {"ego.speed_scale": 3.6},
    "mph": {"ego.speed_scale": 2.237},
    "yaw rate flipped": {"ego.yaw_rate_scale": -1},
    "yaw rate in deg/s": {"ego.yaw_rate_scale": 57.3},
    "camera turned 10 degrees": {"camera.mounting": (0, 0, 0, 0, 0, 0.175)},
}
RADAR_MISTAKES: dict[str, dict[str, object]] = {
    "none": {},
    "km/h": {"ego.speed_scale": 3.6},
    "relative taken as over ground": {"radar.velocities": "over_ground"},
}


def outcome(evidence: Evidence, planted: Parameters) -> str:
    parameters = planted
    for check in MOTION_CHECKS:
        for finding in check(evidence, parameters):
            parameters = from_flat(finding.settings, parameters)
    left = {
        name: value
        for name, value in changed(parameters).items()
        if not (name.endswith("_scale") and abs(value - 1) < 0.01)
        and not (name.endswith("mounting") and abs(value[5]) < 0.03)
    }
    return "right" if not left else "left" if parameters == planted else "wrong"


def rows(name: str, drives: Iterable[Iterable[Arrival]], mistakes: dict[str, dict[str, object]]) -> Iterator[str]:
    counts: Counter[tuple[str, str]] = Counter()
    for arrivals in drives:
        evidence = Evidence(arrivals, Parameters())
        counts.update((mistake, outcome(evidence, from_flat(settings))) for mistake, settings in mistakes.items())
    for mistake in mistakes:
        yield (
            f"| {name} | {mistake} | "
            + " | ".join(str(counts[mistake, end]) for end in ("right", "left", "wrong"))
            + " |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Drives | Planted mistake | Ends right | Left as it was | Changed wrongly |\n|---|---|---|---|---|")
    print(*rows("KITTI", (drive.arrivals() for drive in kitti.drives(data)), EGO_MISTAKES), sep="\n")
    print(*rows("100-Car", (event.arrivals() for event in hundred_car.events(data)), RADAR_MISTAKES), sep="\n")
