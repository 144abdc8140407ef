"""What a driver would feel of a predictor: how early it warns, and how often for nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cutin_prediction import autoware_rules
from cutin_prediction.corridor import can_be_judged
from cutin_prediction.estimators import estimator_for
from cutin_prediction.warning import NO_WARNING, threshold_for, threshold_share, updated_warning
from model_training.cut_in.examples import Examples
from model_training.reporting import Estimate, bootstrap
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.parameters import Parameters

THRESHOLDS = expit(np.arange(4, -3.1, -0.25))
RECALL_LEADS = (1.0, 2.0, 3.0)  # s

Curve = Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's output for each row of some examples, and the operating curve that it comes with."""

    probability: Floats
    time: Floats
    curve: Curve

    @classmethod
    def of(cls, examples: Examples, parameters: Parameters) -> "Answers":
        """By the model file that the parameters select."""
        estimator = estimator_for(parameters)
        parts = [estimator(examples.seen.take(rows), examples.habits[rows]) for rows in examples.chunks()]
        probability, time = np.concatenate(parts, 1)
        return cls(probability, time, estimator.model.settings["operating_curve"])

    def warning(self, examples: Examples, false_alarms_per_hour: float) -> Mask:
        threshold = np.array([threshold_for(false_alarms_per_hour, self.curve)])
        return warnings(examples, self.probability, threshold)[:, 0]


def warnings(examples: Examples, probability: Floats, thresholds: Floats) -> Mask:
    """Rows x thresholds."""
    gap, share = examples.seen.gap, threshold_share(examples.seen)
    sure = examples.trusted & can_be_judged(examples.seen)
    probability = np.where(gap < examples.seen.lane_width, probability, 0)

    def update(state: Floats, rows: Ints, elapsed: Floats) -> Floats:
        may_start, threshold = sure[rows, None], share[rows, None] * thresholds
        return updated_warning(
            state,
            probability[rows, None],
            gap[rows, None],
            examples.seen.closing[rows, None],
            may_start,
            threshold,
            elapsed[:, None],
        )

    return examples.replayed(np.tile(NO_WARNING, (len(thresholds), 1)), update)[..., 0] > 0


def rule_warning(examples: Examples, rule: autoware_rules.Rule) -> Mask:
    def update(state: Floats, rows: Ints, elapsed: Floats) -> Floats:
        return autoware_rules.advance(rule, state, examples.seen.take(rows), elapsed)

    return examples.replayed(autoware_rules.INITIAL_STATE, update)[:, 0] > 0


def operating_curve(examples: Examples, probability: Floats) -> Curve:
    """The false alarms an hour at each threshold, from rows that the model was not trained on."""
    rates = [examples.hindsight.score(on).false_alarms_per_hour for on in warnings(examples, probability, THRESHOLDS).T]
    rising, first = np.unique(np.maximum.accumulate(rates), return_index=True)
    return {"false_alarms_per_hour": rising.round(2).tolist(), "thresholds": THRESHOLDS[first].round(4).tolist()}


class Tally:
    """A warning's score by group, so that its figures get intervals."""

    def __init__(self, examples: Examples, warning: Mask) -> None:
        hindsight = examples.hindsight
        self.score = hindsight.score(warning)
        self._groups, group = np.unique(examples.group, return_inverse=True)

        def summed(rows: Ints | Mask, values: Floats | None = None) -> Floats:
            return np.bincount(group[rows], values, len(self._groups)).astype(float)

        self._cut_ins, self._leads = summed(hindsight.cut_ins), summed(hindsight.cut_ins, self.score.leads)
        self._alarms = summed(self.score.false_alarms)
        self._hours = summed(hindsight.calm, hindsight.duration[hindsight.calm] / 3600)

    def lead(self) -> Estimate:
        return self._ratio(self._leads, self._cut_ins)

    def false_alarms_per_hour(self) -> Estimate:
        return self._ratio(self._alarms, self._hours)

    def lead_over(self, other: "Tally") -> Estimate:
        return self._ratio(self._leads, other._leads)

    def recall(self) -> list[float]:
        return [float(np.sum(self.score.leads >= lead) / max(len(self.score.leads), 1)) for lead in RECALL_LEADS]

    def _ratio(self, above: Floats, below: Floats) -> Estimate:
        if not below.any():
            return Estimate(np.nan, np.nan, np.nan)
        return bootstrap(lambda rows: above[rows].sum() / (below[rows].sum() or np.nan), self._groups)
