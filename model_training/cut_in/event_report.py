"""Tables and plots of lead time, false alarms and calibration."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cutin_prediction.estimators import HORIZONS
from model_training.cut_in.examples import Examples
from model_training.cut_in.scoring import RECALL_LEADS, THRESHOLDS, Answers, Tally, rule_warning, warnings
from model_training.reporting import markdown_table, plot
from roadcast_core.arrays import Mask
from roadcast_core.timebase import SECOND

CALIBRATION_BINS = np.array([0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95, 1.001])
CASE_SPAN = 8.0  # s before the crossing


def _rules(examples: Examples) -> dict[str, Tally]:
    return {
        "Autoware rule A": Tally(examples, rule_warning(examples, "A")),
        "Autoware rule B": Tally(examples, rule_warning(examples, "B")),
    }


def event_table(examples: Examples, models: Mapping[str, Answers], false_alarms_per_hour: float) -> str:
    rules = _rules(examples)
    tallies = {name: Tally(examples, model.warning(examples, false_alarms_per_hour)) for name, model in models.items()}
    rule_a = rules["Autoware rule A"]
    rows = [
        [
            name,
            tally.lead(),
            tally.lead_over(rule_a),
            f"{tally.false_alarms_per_hour():.1f}",
            f"{tally.score.false_time:.2%}",
            " / ".join(f"{share:.0%}" for share in tally.recall()),
        ]
        for name, tally in (tallies | rules).items()
    ]
    recall = f"Warned by {' / '.join(f'{lead:g}' for lead in RECALL_LEADS)} s"
    header = ["", "Lead, s", "Lead / rule A's", "False alarms an hour", "Time falsely warned", recall]
    size = f"{len(examples.hindsight.cut_ins)} cut-ins and {rule_a.score.hours:.2f} neighbour-hours without one."
    return f"{size}\n\n{markdown_table(header, rows)}"


def _labelled(examples: Examples) -> tuple[Mask, Mask]:
    """(rows whose future is known, those that cross within the horizon)."""
    crosses = (examples.hindsight.time_to_crossing <= HORIZONS[-1]) & (examples.truth.gap >= 0)
    return crosses | examples.hindsight.calm, crosses


def calibration_table(examples: Examples, model: Answers) -> str:
    known, crosses = _labelled(examples)
    bins = np.digitize(model.probability, CALIBRATION_BINS) - 1
    rows = []
    for number in np.unique(bins[known]):
        inside = known & (bins == number)
        timed = inside & crosses
        errors = np.abs(model.time - examples.hindsight.time_to_crossing)[timed]
        rows.append(
            [
                f"{CALIBRATION_BINS[number]:.0%} to {CALIBRATION_BINS[number + 1]:.0%}",
                inside.sum(),
                f"{model.probability[inside].mean():.1%}",
                f"{crosses[inside].mean():.1%}",
                float(np.median(errors)) if len(errors) else "",
            ]
        )
    crossed = f"Crossed within {HORIZONS[-1]:g} s"
    return markdown_table(["Probability", "Frames", "Its mean", crossed, "Median error of the time, s"], rows)


def event_plot(path: Path, examples: Examples, models: Mapping[str, Answers], false_alarms_per_hour: float) -> str:
    """Lead against false alarms, and the first model on the cut-in with its median lead. Returns the Markdown."""
    with plot(path, 1, 2, panel=(5.5, 3.8)) as (curves, case):
        for name, model in models.items():
            tallies = [Tally(examples, on) for on in warnings(examples, model.probability, THRESHOLDS).T]
            rates = [tally.score.false_alarms_per_hour for tally in tallies]
            leads = [tally.lead() for tally in tallies]
            curves.plot(rates, [lead.value for lead in leads], label=name)
            curves.fill_between(rates, [lead.low for lead in leads], [lead.high for lead in leads], alpha=0.2)
        for name, tally in _rules(examples).items():
            rate, lead = tally.false_alarms_per_hour(), tally.lead()
            across, up = ([[abs(of.value - of.low)], [abs(of.high - of.value)]] for of in (rate, lead))
            curves.errorbar(rate.value, lead.value, up, across, "o", label=name)
        curves.set_xscale("symlog", linthresh=2)
        curves.set(xlabel="False alarms per neighbour-hour", ylabel="Mean lead, s", xlim=(0, None))
        curves.legend(fontsize="small")

        model = next(iter(models.values()))
        warning = model.warning(examples, false_alarms_per_hour)
        leads_of_events = examples.hindsight.score(warning).leads
        crossing = examples.hindsight.cut_ins[np.argsort(leads_of_events)[len(leads_of_events) // 2]]
        t = (examples.truth.stamp - examples.truth.stamp[crossing]) / SECOND
        rows = (examples.truth.id == examples.truth.id[crossing]) & (t > -CASE_SPAN) & (t < 0)
        case.plot(t[rows], model.probability[rows], label="Probability of a cut-in")
        case.plot(t[rows], examples.truth.gap[rows], label="Distance to the line, m")
        case.fill_between(t[rows], 0, warning[rows], alpha=0.15, color="red", label="Warning")
        case.set(xlabel="Time from the crossing, s", title="The cut-in with the median lead")
        case.legend(fontsize="small")
    return f"![Lead against false alarms, and one cut-in]({path.name})"
