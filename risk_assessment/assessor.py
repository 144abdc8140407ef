"""The risk stage: a level for each person and one for the scene, never below the kinematic floor."""

import numpy as np
from scipy.special import expit

from risk_assessment.holding import LONG_AGO, RAISED, Steadier, held
from risk_assessment.pedestrian_classifier import PedestrianClassifier
from risk_assessment.pedestrian_features import encounters
from risk_assessment.scene_classifier import SceneClassifier, Verdict
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.combine import combine
from roadcast_core.kinematic_floor import MIN_EXISTENCE, drivers, floor_levels, rated
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import CutIns, Level, PedestrianRisks, Risks, SceneRisk, Trajectories
from roadcast_core.scene import Scene
from roadcast_core.swept_path import NEVER, approach
from roadcast_core.track_memory import TrackMemory

SHARED_BLAME = 0.5  # a road user with this much of the worst one's odds shares the learned level
_NOBODY = Risks(
    SceneRisk(Level.LOW, np.array([1, 0, 0], np.float32), np.zeros(0, np.uint32)),
    PedestrianRisks(np.zeros(0, bool), np.zeros(0, np.uint8), np.zeros(0, np.float32)),
)


class RiskAssessor:
    def __init__(self, parameters: Parameters) -> None:
        self._scenes = SceneClassifier(parameters)
        self._people = PedestrianClassifier(parameters)
        self._memory = TrackMemory(LONG_AGO, LONG_AGO)
        self._steadier = Steadier()
        self.retune(parameters)

    def retune(self, parameters: Parameters) -> None:
        self._scene_risk, self._pedestrian_risk = parameters.scene_risk, parameters.pedestrian_risk

    def step(self, scene: Scene, cut_ins: CutIns | None, trajectories: Trajectories | None) -> Risks:
        if not len(scene.users):
            return _NOBODY
        cut_ins, trajectories = combine(scene, cut_ins, trajectories)
        levels, times = floor_levels(scene, cut_ins, trajectories)
        intrusion = cut_in_intrusion(cut_ins)
        person = scene.users.is_vulnerable
        rows = np.flatnonzero(person & (scene.users.existence >= MIN_EXISTENCE))
        if len(rows):
            met = encounters(scene, trajectories.paths, rows)
            learned = self._people.levels(met.features, self._pedestrian_risk.sensitivity)
            learned = self._steadier.step(scene, rows, learned, levels[rows], met.probability)
            levels[rows] = np.maximum(levels[rows], learned)
            times[rows] = np.where((times[rows] < NEVER) | (learned == Level.LOW), times[rows], met.time)
            intrusion[rows] = met.probability

        verdict = self._scenes.classify(scene, intrusion)
        probabilities = self._probabilities(verdict, levels, approach(scene).radar_only)
        rank = times.copy()
        rank[verdict.rows] -= verdict.blame
        levels[verdict.rows] = np.maximum(levels[verdict.rows], self._learned_levels(verdict))

        hold = np.where(person, self._pedestrian_risk.hold, self._scene_risk.hold)
        levels, since = held(levels, self._memory.recall(scene), self._memory.elapsed(scene), hold)
        self._memory.store(scene, since)
        level = Level(levels.max(initial=0))
        return Risks(SceneRisk(level, probabilities, drivers(scene, level, levels, rank)), rated(scene, levels, times))

    def _learned_levels(self, verdict: Verdict) -> Ints:
        """The scene's learned level, given to the road users that it is due to."""
        medium, high = verdict.log_odds + np.log(self._scene_risk.sensitivity) > self._scenes.thresholds
        level = Level.HIGH if high else Level.MEDIUM if medium else Level.LOW
        return np.where(verdict.blame >= SHARED_BLAME * verdict.blame.max(initial=0), level, Level.LOW)

    def _probabilities(self, verdict: Verdict, floor: Ints, radar_only: Mask) -> Floats:
        """By `Level`. The floor is taken as certain, except on a radar's word alone, which often proves wrong."""
        trust = np.where(radar_only[:, None], self._scenes.radar_trust, 1)
        at_least = np.maximum(expit(verdict.log_odds), (trust * (floor[:, None] >= RAISED)).max(0, initial=0))
        medium, high = at_least.max(), at_least[1]
        return np.array([1 - medium, medium - high, high], np.float32)


def cut_in_intrusion(cut_ins: CutIns) -> Floats:
    """Squared, so that the small probability that every neighbour has does not move it."""
    return np.square(cut_ins.probability, dtype=float)
