"""What the page says of a reviewed drive: its figures, its list of events and its timelines."""

from typing import Any

import numpy as np

from drive_analysis.hindsight.events import Event, What
from drive_analysis.hindsight.review import Review
from drive_analysis.report.film import SHOWN_STEP
from roadcast_core.arrays import Floats, Ints
from roadcast_core.predictions import Level

HEADLINE_HORIZON = 3.0  # s
LOOK_BEFORE = 0.3  # s before a crossing, when the warning is still a forecast
NOTHING = "\N{EN DASH}"

# Each kind of event: its title, and the filter that it falls under.
TITLES = {
    What.CUT_IN: ("Cut-in", "Cut-ins"),
    What.MISSED_CUT_IN: ("Cut-in with no warning", "Mistakes"),
    What.FALSE_CUT_IN: ("False cut-in warning", "Mistakes"),
    What.SCENE_RISK: ("Scene risk", "Risk"),
    What.PEDESTRIAN_RISK: ("Pedestrian risk", "People"),
    What.HARD_BRAKING: ("Hard braking", "Risk"),
    What.DEGRADED: ("Degraded", "Status"),
    What.STALE: ("Stale", "Status"),
}


def figures(review: Review) -> list[dict[str, str]]:
    score = review.cut_ins
    real, false = len(score.leads), len(score.false_alarms)
    high = [event for event in review.events if event.level == Level.HIGH]
    people = sum(event.what == What.PEDESTRIAN_RISK for event in high)
    tiles = [
        (
            "Cut-in warning lead",
            f"{score.lead:.1f} s" if real else NOTHING,
            f"{np.count_nonzero(score.leads)} of {real} warned before the line" if real else "nobody cut in",
        ),
        ("False cut-in warnings", str(false), f"in {_minutes(score.hours * 3600)} of neighbours keeping lane"),
        ("High-risk episodes", str(len(high) - people), f"and {people} of a pedestrian or cyclist"),
    ]
    tiles += [
        (
            f"{'Vehicle' if error.group == 'vehicles' else 'People'} path error at {error.horizon:.0f} s",
            f"{error.likeliest:.2f} m",
            f"constant velocity: {error.constant_velocity:.2f} m",
        )
        for error in review.path_errors
        if error.horizon == HEADLINE_HORIZON
    ]
    return [dict(zip(("label", "value", "note"), tile, strict=True)) for tile in tiles]


def summary(review: Review) -> str:
    tracks = len(np.unique(review.rows.id))
    return f"{_minutes(review.seconds)} \N{MIDDLE DOT} {review.metres / 1000:.2f} km \N{MIDDLE DOT} {tracks:,} tracks"


def _minutes(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def listed(event: Event) -> dict[str, Any]:
    title, group = TITLES[event.what]
    facts = [] if event.id is None else [f"track {event.id}"]
    if event.lead is not None and event.what != What.MISSED_CUT_IN:
        facts.append(f"warned {event.lead:.1f} s before" if event.lead else "risk was LOW before")
    if event.duration:
        facts.append(f"for {event.duration:.1f} s")
    if event.time_to_collision is not None:
        facts.append(f"{event.time_to_collision:.1f} s to collision")
    if event.braking is not None and event.braking >= 1:
        facts.append(f"ego braked {event.braking:.1f} m/s\N{SUPERSCRIPT TWO}")
    crossing = event.what in (What.CUT_IN, What.MISSED_CUT_IN)
    return {
        "t": round(event.t, 2),
        "look": round(event.t - LOOK_BEFORE if crossing else (event.peak or event.t) + SHOWN_STEP, 2),
        "title": title if event.level is None else f"{title} {event.level.name}",
        "facts": " \N{MIDDLE DOT} ".join(fact.replace(" ", "\N{NO-BREAK SPACE}") for fact in facts),
        "group": group,
        "tone": "high" if event.level == Level.HIGH else "medium" if event.level else event.what.value,
        "id": event.id,
    }


def timelines(review: Review, shown: list[int]) -> dict[str, Any]:
    """A value for each shown frame: the highest since the one before, so that nothing brief is lost."""
    frames, rows = review.frames, review.rows
    starts = np.r_[0, np.array(shown[:-1], int) + 1]

    def highest(values: Floats | Ints, scale: float = 1) -> Any:
        return np.rint(np.maximum.reduceat(values, starts) * float(scale)).astype(int).tolist()

    def of_anyone(values: Any) -> Floats:
        per_frame = np.zeros(len(frames))
        some = values > 0
        np.maximum.at(per_frame, rows.frame[some], values[some])
        return per_frame

    return {
        "t": frames.t[shown].round(3).tolist(),
        "speed": (frames.speed[shown] * 3.6).round().astype(int).tolist(),
        "status": highest(frames.status),
        "level": highest(frames.level),
        "raised": highest(1 - frames.risk_probabilities[:, Level.LOW], 100),
        "cutIn": highest(of_anyone(rows.cut_in_probability), 100),
        "warning": highest(of_anyone(rows.warning)),
        "people": highest(of_anyone(rows.pedestrian_level)),
    }
