"""The cut-in stage."""

import numpy as np

from cutin_prediction.corridor import CorridorTrust, can_be_judged
from cutin_prediction.estimators import estimator_for, extrapolated
from cutin_prediction.features import NO_HABITS, updated_habits
from cutin_prediction.neighbours import Neighbours, classes
from cutin_prediction.warning import NO_WARNING, threshold_for, threshold_share, updated_warning
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import CutIns
from roadcast_core.scene import Ego, Scene
from roadcast_core.timebase import FRAME, NO_TIME
from roadcast_core.track_memory import TrackMemory

UNSURE = 0.125  # the most that is published where the lane's place is in doubt, and the least that gets a time

# The columns of what is remembered of a vehicle while it stays on one side of the ego's lane.
SIDE = 0
WARNING = slice(1, 1 + len(NO_WARNING))
HABITS = slice(WARNING.stop, None)
UNKNOWN = (0.0, *NO_WARNING, *NO_HABITS)


class CutInPredictor:
    def __init__(self, parameters: Parameters) -> None:
        self._estimator = estimator_for(parameters)
        self._max_learned = parameters.max_learned
        self._memory = TrackMemory(*UNKNOWN)
        self._corridor = CorridorTrust()
        self.retune(parameters)
        self._estimator(Neighbours.standing(), np.array([NO_HABITS]))

    def retune(self, parameters: Parameters) -> None:
        curve = self._estimator.model.settings["operating_curve"]
        self._threshold = threshold_for(parameters.cut_in.false_alarms_per_hour, curve)

    def step(self, scene: Scene) -> CutIns:
        trusted = self._corridor.holds(scene)
        cut_ins = CutIns.none(len(scene.users))
        if not len(cut_ins):
            self._memory.store(scene, np.zeros((0, len(UNKNOWN))))
            return cut_ins
        elapsed, remembered = max(self._memory.elapsed(scene), FRAME), self._memory.recall(scene)
        side = _sides(scene, remembered)
        memory = np.where(((remembered[:, SIDE] == side) & (side != 0))[:, None], remembered, UNKNOWN)
        if len(rows := np.flatnonzero(side)):
            seen = Neighbours.of(scene, rows, side[rows])
            answers, memory[rows] = self._judge(seen, memory[rows], scene.ego, trusted, elapsed)
            cut_ins = cut_ins.replaced(rows, answers)
        self._memory.store(scene, memory)
        return cut_ins

    def _judge(self, seen: Neighbours, state: Floats, ego: Ego, trusted: bool, elapsed: float) -> tuple[CutIns, Floats]:
        # What a swinging corridor shows is not the driver's habit.
        habits = updated_habits(state[:, HABITS] * trusted, seen, elapsed)
        probability, time = self._estimate(seen, habits)
        sure = trusted & can_be_judged(seen)
        probability = np.where(sure | (state[:, WARNING.start] > 0), probability, np.minimum(probability, UNSURE))
        comes_ahead = seen.alongs[:, -1] + np.maximum(seen.speed - ego.speed, 0) * time > -ego.rear
        threshold = self._threshold * threshold_share(seen)
        warning = updated_warning(
            state[:, WARNING], probability, seen.gap, seen.closing, sure & comes_ahead, threshold, elapsed
        )
        return _published(seen, probability, time, warning[:, 0] > 0), np.column_stack([seen.side, warning, habits])

    def _estimate(self, seen: Neighbours, habits: Floats) -> tuple[Floats, Floats]:
        if len(seen) <= self._max_learned:
            return self._estimator(seen, habits)
        probability, time = extrapolated(seen)
        nearest = np.argsort(np.abs(seen.alongs[:, -1]), kind="stable")[: self._max_learned]
        if len(nearest):
            probability[nearest], time[nearest] = self._estimator(seen.take(nearest), habits[nearest])
        return probability, time


def _published(seen: Neighbours, probability: Floats, time: Floats, warning: Mask) -> CutIns:
    across = seen.gap < 0
    valid = warning | ~across
    probability = np.where(across, 1, probability)
    likely = warning | (probability > UNSURE)
    time = np.where(valid & likely, np.where(across, 0, time), NO_TIME)
    return CutIns(valid, classes(seen.side * valid, probability), warning, time)


def _sides(scene: Scene, remembered: Floats) -> Ints:
    """A warned vehicle keeps its side past the line, until the warning ends."""
    arriving = (remembered[:, WARNING.start] > 0) & (scene.road.lane_of(scene.lane_position[1]) == 0)
    return np.where(arriving, remembered[:, SIDE].astype(int), scene.neighbour_side)
