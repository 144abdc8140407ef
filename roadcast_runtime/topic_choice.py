"""Decides which of a bag's topics feed which input, and says so as the settings that do the same live."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from drive_logs.bags.storage import absolute
from roadcast_core.codecs.inputs import Subscription, subscriptions, type_names
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import changed, from_flat

EGO_MOTION = ("twist", "odometry", "can")
OBJECT_SOURCES = ("radar", "can_radar", "camera", "camera_2d", "extra_radars", "extra_cameras", "tracked_objects")

# A Path may as well be where the vehicle has been, and a point cloud is usually a lidar's.
_NEVER_GUESSED = (type_names.PATH, type_names.POINT_CLOUD)


@dataclass(frozen=True)
class TopicChoice:
    parameters: Parameters  # with the guesses made
    routes: list[Subscription]  # those that the bag can feed
    unfed: list[Subscription]
    guesses: dict[str, str]  # parameter: topic
    warnings: list[str]

    def feeds(self, inputs: tuple[str, ...]) -> bool:
        return any(r.input.partition(".")[0] in inputs and r.parameter.endswith(".topic") for r in self.routes)


def choose_topics(types: Mapping[str, str], parameters: Parameters) -> TopicChoice:
    """`types` gives each topic's type. Where a default topic is absent and exactly one other fits, that one is used."""
    chosen_by_user = changed(parameters)
    wanted = subscriptions(parameters)
    fed = [one for one in wanted if _fits(one, types)]
    guesses: dict[str, Any] = {}
    warnings = []
    for one in wanted:
        if one in fed:
            continue
        if (topic := absolute(one.topic)) in types:
            warnings.append(f"{topic} is a {types[topic]}, but {one.parameter} takes {' or '.join(one.types)}.")
        if one.parameter in chosen_by_user:
            warnings += [] if topic in types else [f"The bag has no messages on {topic} ({one.parameter})."]
            continue
        found = candidates(one, types, fed, parameters)
        if len(found) == 1:
            guesses[one.parameter] = found[0]
            fed.append(Subscription(one.input, one.parameter, found[0], one.types))
        elif found:
            warnings.append(f"{' and '.join(found)} each fit {one.parameter}, so none is used: set it to one of them.")
    routes = [Subscription(one.input, one.parameter, absolute(one.topic), one.types) for one in fed]
    unfed = [one for one in wanted if one not in fed and one.parameter not in guesses]
    return TopicChoice(from_flat(guesses, parameters), routes, unfed, guesses, warnings)


def _fits(subscription: Subscription, types: Mapping[str, str]) -> bool:
    return types.get(absolute(subscription.topic)) in subscription.types


def candidates(
    wanted: Subscription, types: Mapping[str, str], fed: list[Subscription], parameters: Parameters
) -> list[str]:
    """The topics that could stand in for an absent one."""
    inputs = {one.input for one in fed if one.parameter.endswith(".topic")}
    guessable = {name for name in wanted.types if name not in _NEVER_GUESSED}
    # The inputs `odometry` and `camera_2d` take these two.
    guessable -= {"twist": {type_names.ODOMETRY}, "camera": {type_names.DETECTIONS_2D}}.get(wanted.input, set())
    taken = {absolute(one.topic) for one in fed} if type_names.CAN_FRAME not in guessable else set()
    found = [topic for topic, name in types.items() if name in guessable and topic not in taken]
    if wanted.parameter.endswith(".info_topic"):
        return found if wanted.input in inputs else []
    if wanted.input == "tf_static":
        return [topic for topic in found if "static" in topic]
    if wanted.input == "twist":  # a commanded speed is not a measured one
        return [topic for topic in found if "cmd" not in topic and not parameters.can.dbc]
    return found
