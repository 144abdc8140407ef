"""Runs one stage at several settings side by side, on tracks that are made once, and counts its alarms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cutin_prediction.hindsight import Hindsight, Sightings
from cutin_prediction.predictor import CutInPredictor
from drive_analysis.hindsight.events import episodes
from drive_analysis.hindsight.journal import Growing
from risk_assessment.assessor import RiskAssessor
from roadcast_core.arrays import Ints, Mask
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Level, Risks
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME
from trajectory_prediction.predictor import TrajectoryPredictor


@dataclass
class Tally:
    """One setting's totals over all drives."""

    frames: int = 0
    alarms: int = 0
    alarmed_frames: int = 0
    lesser_alarms: int = 0  # risk only: episodes of MEDIUM or more
    lesser_frames: int = 0
    false_alarms: int = 0  # cut-in only, as are the leads
    leads: list[float] = field(default_factory=list)

    def per_hour(self, count: int) -> float:
        return count / (self.frames * FRAME) * 3600

    def add_frames(self, alarmed: Mask) -> None:
        self.frames += len(alarmed)
        self.alarms += _episodes(alarmed)
        self.alarmed_frames += int(alarmed.sum())


def _episodes(on: Mask) -> int:
    return len(episodes(np.arange(len(on)) * FRAME, on))


def try_cut_in(scenes: Iterable[Scene], trials: Sequence[Parameters], tallies: Sequence[Tally]) -> None:
    """An alarm is an episode in which any vehicle has a warning."""
    predictors = [CutInPredictor(parameters) for parameters in trials]
    sightings: Growing[Sightings] = Growing()
    warnings = []
    for scene in scenes:
        sightings.append(Sightings.of(scene))
        warnings.append(np.array([predictor.step(scene).warning for predictor in predictors]))
    if not warnings:
        return
    hindsight = Hindsight(sightings.whole())
    anyone = np.array([frame.any(1) for frame in warnings]).T
    for tally, alarmed, warning in zip(tallies, anyone, np.hstack(warnings), strict=True):
        score = hindsight.score(warning)
        tally.add_frames(alarmed)
        tally.false_alarms += len(score.false_alarms)
        tally.leads += score.leads.tolist()


def try_risk(scenes: Iterable[Scene], trials: Sequence[Parameters], tallies: Sequence[Tally], people: bool) -> None:
    """An alarm is an episode of HIGH: the scene's, or with `people` that of any pedestrian or cyclist."""
    cut_in, paths = CutInPredictor(trials[0]), TrajectoryPredictor(trials[0])
    assessors = [RiskAssessor(parameters) for parameters in trials]

    def level(risks: Risks) -> int:
        return int(risks.pedestrians.level.max(initial=0) if people else risks.scene.level)

    rows = []
    for scene in scenes:
        answers = cut_in.step(scene), paths.step(scene)
        rows.append([level(assessor.step(scene, *answers)) for assessor in assessors])
    levels: Ints = np.array(rows, int).reshape(-1, len(trials))
    for tally, series in zip(tallies, levels.T, strict=True):
        tally.add_frames(series == Level.HIGH)
        tally.lesser_alarms += _episodes(series > Level.LOW)
        tally.lesser_frames += int(np.count_nonzero(series))
