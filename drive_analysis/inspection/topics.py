"""Gives every sensor topic an input. Replay guesses only where there is no choice; this also chooses, and says so."""

import re
from collections.abc import Iterator
from os.path import commonpath

from drive_analysis.inspection.finding import Finding, Verdict
from drive_analysis.inspection.survey import Survey, TopicSurvey
from roadcast_core.codecs.inputs import accepted_types, decoder, type_names
from roadcast_core.measurements import MAP, RadarReturns
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters
from roadcast_core.parameters.loading import changed
from roadcast_runtime.topic_choice import TopicChoice, candidates, choose_topics

_ONE_OF_SEVERAL = ("twist", "odometry", "imu", "lanes", "tracked_objects", "signals")


def choice_of(topics: Survey, parameters: Parameters) -> TopicChoice:
    return choose_topics({name: topic.type for name, topic in topics.items()}, parameters)


def only_candidates(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    for name, topic in choice_of(topics, parameters).guesses.items():
        yield Finding(Verdict.FOUND, f"{topic} is the only topic that fits {name}.", {name: topic})


def one_of_several(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    choice = choice_of(topics, parameters)
    types = {name: topic.type for name, topic in topics.items()}
    for wanted in choice.unfed:
        if wanted.input in _ONE_OF_SEVERAL and wanted.parameter not in changed(parameters):
            found = candidates(wanted, types, choice.routes, parameters)
            found.sort(key=lambda name: (topics[name].frame != MAP, -topics[name].count))
            if found:
                text = f"{' and '.join(found)} each fit {wanted.parameter}; the first is taken."
                yield Finding(Verdict.CHECK, text, {wanted.parameter: found[0]})
    if "plan" in {wanted.input for wanted in choice.unfed}:
        for path in (name for name, kind in types.items() if kind == type_names.PATH):
            yield Finding(Verdict.CHECK, f"{path} is not used. If it is the ego's plan, set plan.topic to it.")


def further_sensors(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    """Radars and cameras that no input has yet. A sensor's raw detections are left out where it also gives objects."""
    choice = choice_of(topics, parameters)
    free = {one.input for one in choice.unfed if one.parameter.endswith(".topic")} - {
        name.removesuffix(".topic") for name in changed(parameters)
    }
    for family, main in (("extra_radars", "radar"), ("extra_cameras", "camera")):
        if not getattr(parameters, main).topic:
            continue
        kinds = accepted_types(main)
        members = [topic for topic in topics.values() if topic.type in kinds and _is_sensor(topic, parameters)]
        members.sort(key=lambda topic: (kinds.index(topic.type), "front" not in topic.name))
        used = [topic for topic in members if topic.name in {route.topic for route in choice.routes}]
        for topic in members:
            if topic in used or any(one.frame == topic.frame and one.type != topic.type for one in used):
                continue
            name = "camera_2d" if topic.type == type_names.DETECTIONS_2D else main
            name = name if name in free else f"{family}.{re.sub(r'[^0-9a-zA-Z]+', '_', topic.name).strip('_')}"
            free.discard(name)
            used.append(topic)
            yield Finding(Verdict.FOUND, f"{topic.name} is read as {name}.", {f"{name}.topic": topic.name})


def calibrations(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    """Pairs each source of 2D boxes with the CameraInfo in its frame, or else the nearest by name."""
    infos = [topic for topic in topics.values() if topic.type == type_names.CAMERA_INFO]
    routes = {route.parameter: route.topic for route in choice_of(topics, parameters).routes}
    for name, group in parameters.inputs.items():
        boxes = topics.get(routes.get(f"{name}.topic", ""))
        is_2d = isinstance(group, CameraParameters) and boxes and boxes.type == type_names.DETECTIONS_2D
        if boxes and is_2d and infos and f"{name}.info_topic" not in routes:
            ranks = {one.name: (one.frame == boxes.frame, len(commonpath([one.name, boxes.name]))) for one in infos}
            best = max(ranks, key=ranks.__getitem__)
            verdict = Verdict.FOUND if ranks[best][0] else Verdict.CHECK
            yield Finding(verdict, f"{best} calibrates {boxes.name}.", {f"{name}.info_topic": best})


def _is_sensor(topic: TopicSurvey, parameters: Parameters) -> bool:
    """A point cloud is a radar's if it has Doppler speeds, and is not one of the lidars that measure them too."""
    if topic.type != type_names.POINT_CLOUD:
        return True
    clouds = map(decoder("radar", topic.type, parameters), topic.samples)
    has_doppler = any(isinstance(cloud, RadarReturns) and len(cloud.doppler) for cloud in clouds)
    return has_doppler and "lidar" not in topic.name.lower()
