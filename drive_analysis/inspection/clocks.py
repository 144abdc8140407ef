"""Brings the inputs' stamps onto one clock, by comparing each with the bag's receive times."""

from collections.abc import Iterator

import numpy as np

from drive_analysis.inspection.finding import Finding, Verdict
from drive_analysis.inspection.survey import Survey, TopicSurvey
from drive_analysis.inspection.topics import choice_of
from roadcast_core.codecs.inputs import type_names
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import SECOND
from roadcast_runtime.topic_choice import EGO_MOTION

SAME_CLOCK = 0.25  # s; fusion takes a measurement that is up to 0.3 s late
EARLY = 0.05  # s before its own stamp that a message can seem to arrive on a shared clock
LONGEST_DELAY = 2.0  # s that a slow detector might really take
UPTIME = 365 * 86400  # s; no calendar clock reads less
GAP_PERIODS = 5
SHORTEST_GAP = 0.3  # s
GPS_EPOCH = 315_964_782  # s of Unix time at GPS time 0, with the leap seconds since


def clocks(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    streams = {
        name: topic
        for name, topic in _streams(topics, parameters).items()
        if parameters.inputs[name].time_source == "header"
    }
    for name, topic in streams.items():
        if topic.lag is None and topic.zero_stamps:
            yield Finding(Verdict.FIXED, f"{topic.name} is stamped zero.", {f"{name}.time_source": "receive"})
    offsets = {name: parameters.inputs[name].time_offset for name in streams}
    lags = {name: topic.lag - offsets[name] for name, topic in streams.items() if topic.lag is not None}
    if not lags:
        return
    reference = _reference(lags)
    for name, lag in lags.items():
        topic, behind = streams[name], lag - lags[reference]
        receive = {f"{name}.time_source": "receive", f"{name}.time_offset": 0.0}
        if _wander(topic) > _wander(streams[reference]) + SAME_CLOCK:
            text = f"The stamps of {topic.name} drift or jump by {_wander(topic):.1f} s against the receive times."
            yield Finding(Verdict.FIXED, text, receive)
        elif -SAME_CLOCK <= behind <= SAME_CLOCK and (lag >= -EARLY or behind >= -EARLY):
            continue
        elif abs(behind) > UPTIME > topic.last / SECOND - (topic.lag or 0):
            text = f"{topic.name} is stamped with an uptime, whose offset ({behind:.3f} s) changes at every start."
            yield Finding(Verdict.FIXED, text, receive)
        else:
            yield _offset(topic, streams[reference], behind, {f"{name}.time_offset": round(offsets[name] + behind, 3)})


def gaps(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    """Silences of one input; those of the whole recording are between clips, and harmless."""
    streams = _streams(topics, parameters).values()
    shared = min((topic.longest_gap for topic in streams if topic.rate), default=0.0)
    end = max((topic.last for topic in streams), default=0)
    for topic in streams:
        limit = max(SHORTEST_GAP, GAP_PERIODS / (topic.rate or np.inf))
        if topic.longest_gap > shared + limit:
            yield Finding(Verdict.CHECK, f"{topic.name} falls silent for up to {topic.longest_gap:.1f} s.")
        if (early := (end - topic.last) / SECOND) > limit:
            yield Finding(Verdict.CHECK, f"{topic.name} stops {early:.1f} s before the other inputs.")


def _streams(topics: Survey, parameters: Parameters) -> dict[str, TopicSurvey]:
    occasional = (type_names.CAMERA_INFO, type_names.TRANSFORMS, type_names.PATH, type_names.TRAFFIC_LIGHTS)
    routed = [(route.input, topics[route.topic]) for route in choice_of(topics, parameters).routes]
    return {name: topic for name, topic in routed if topic.type not in occasional}


def _reference(lags: dict[str, float]) -> str:
    """An input on the recorder's own clock if there is one, and of equals the ego's motion."""
    return min(lags, key=lambda name: (not -EARLY <= lags[name] <= SAME_CLOCK, name not in EGO_MOTION, abs(lags[name])))


def _wander(topic: TopicSurvey) -> float:
    low, high = np.percentile(topic.lags, [5, 95])
    return float(high - low)


def _offset(topic: TopicSurvey, reference: TopicSurvey, behind: float, settings: dict[str, float]) -> Finding:
    side = "behind" if behind > 0 else "ahead of"
    text = f"The stamps of {topic.name} are {abs(behind):.3f} s {side} those of {reference.name}."
    if 0 < behind < LONGEST_DELAY:
        doubt = (
            " If the sensor really is that slow, an offset hides the delay and its objects lag: speed it up instead."
        )
        return Finding(Verdict.CHECK, text + doubt, settings)
    return Finding(Verdict.FIXED, text + (" That is GPS time." if abs(behind - GPS_EPOCH) < 60 else ""), settings)
