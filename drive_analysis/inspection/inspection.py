"""Runs the checks in order, each on the parameters that the earlier ones corrected, and tries the result."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from textwrap import fill

from drive_analysis.inspection import clocks, motion_checks, topics
from drive_analysis.inspection.can_signals import can_buses, can_signals
from drive_analysis.inspection.classes import class_maps
from drive_analysis.inspection.evidence import Evidence
from drive_analysis.inspection.finding import Finding, Verdict
from drive_analysis.inspection.survey import Survey
from drive_logs.bags.reader import Bag
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.describe import config_text
from roadcast_core.parameters.loading import changed, from_flat, named_files
from roadcast_core.scene import Status
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.replay_summary import ReplaySummary
from scene_fusion.fusion import Fusion

TRIAL_FRAMES = 1500  # a minute
NOTE_WIDTH = 110
_TOPIC_CHECKS = (
    topics.only_candidates,
    topics.one_of_several,
    topics.further_sensors,
    topics.calibrations,
    can_buses,
    can_signals,
    clocks.clocks,
    clocks.gaps,
)
MOTION_CHECKS = (
    class_maps,
    motion_checks.speed_unit,
    motion_checks.mountings,
    motion_checks.yaw_rate,
    motion_checks.radar_speeds,
)


class Inspection:
    """`parameters` always holds the settings of all `findings`, also when `examine` raises."""

    def __init__(self, bag: Bag, survey: Survey, parameters: Parameters) -> None:
        self.bag, self.survey, self.parameters = bag, survey, parameters
        self.findings: list[Finding] = []
        self.trial = ""

    def examine(self) -> None:
        """Raises if no parameters can be found with which the bag gives a usable frame."""
        for check in _TOPIC_CHECKS:
            self._adopt(check(self.survey, self.parameters))
        inputs = BagInputs(self.bag, self.parameters)
        self._adopt(Finding(Verdict.CHECK, warning) for warning in inputs.warnings)
        inputs.require_sensors()
        evidence = Evidence(inputs.arrivals(), self.parameters)
        for motion_check in MOTION_CHECKS:
            self._adopt(motion_check(evidence, self.parameters))
        self._try()

    def config(self, folder: Path) -> str:
        """For a file in `folder`. Paths inside that folder are relative, so that it can be copied to the vehicle."""
        notes: dict[str, str] = {}
        for finding in self.findings:
            if finding.verdict is not Verdict.FOUND:
                notes |= dict.fromkeys(finding.settings, fill(f"{finding.verdict.name}: {finding.text}", NOTE_WIDTH))
        size = {f"ego.{side}": getattr(self.parameters.ego, side) for side in ("front", "rear", "width")}
        notes["ego.front"] = "CHECK: no bag shows the vehicle's size. Metres from base_link to each bumper, and across."
        heading = f"Written by `roadcast inspect` for {self.bag.path.absolute().name}."
        values = size | changed(self.parameters)
        for name, path in named_files(self.parameters).items():
            if path.is_relative_to(folder.absolute()):
                values[name] = str(path.relative_to(folder.absolute()))
        return config_text(values, heading, notes)

    def _adopt(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.findings.append(finding)
            self.parameters = from_flat(finding.settings, self.parameters)

    def _try(self) -> None:
        fusion, summary = Fusion(self.parameters), ReplaySummary(self.bag.start)
        statuses: Counter[Status] = Counter()
        objects, previous = 0, self.bag.start
        for arrival in BagInputs(self.bag, self.parameters).arrivals():
            for scene in fusion.push(arrival):
                statuses[scene.status] += bool(statuses.total()) or scene.status != Status.STALE
                objects += len(scene.users)
                summary.watch(fusion, min(max(scene.stamp, previous), arrival.time), scene.status)
            previous = arrival.time
            if statuses.total() >= TRIAL_FRAMES:
                break
        summary.watch(fusion, previous)
        self._adopt(Finding(Verdict.CHECK, problem) for problem in summary.input_problems())
        if not statuses.total():
            raise RoadcastError(f"The bag {self.bag.path} gives no usable frame, even with the settings above.")
        shares = ", ".join(f"{statuses[status] / statuses.total():.0%} {status.name}" for status in Status)
        self.trial = f"{statuses.total()} frames, {shares}, with {objects / statuses.total():.1f} road users on average"
