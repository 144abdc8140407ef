"""Rewrites messages of ROS 1, and of older releases of a package, in the definitions that our decoders read.

Fields are matched by name through the definition that the bag embeds.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from drive_logs.bags.storage import CDR, ROS1, Topic
from roadcast_core.codecs.inputs import INPUT_TYPES
from roadcast_core.codecs.types import message, serialize, typestore
from roadcast_core.errors import RoadcastError

Converter = Callable[[Any], Any]

_RENAMED_TYPES = {
    "tf/msg/tfMessage": "tf2_msgs/msg/TFMessage",
    "autoware_auto_perception_msgs/msg/TrackedObjects": "autoware_perception_msgs/msg/TrackedObjects",
    "autoware_auto_vehicle_msgs/msg/VelocityReport": "autoware_vehicle_msgs/msg/VelocityReport",
}
# By (our type, field): its name in older definitions. "" means that its own fields lay directly in its parent.
_OLDER_NAMES = {
    ("vision_msgs/msg/ObjectHypothesisWithPose", "hypothesis"): "",
    ("vision_msgs/msg/ObjectHypothesis", "class_id"): "id",
    ("vision_msgs/msg/Pose2D", "position"): "",
    ("vision_msgs/msg/Detection2D", "id"): "tracking_id",
    ("vision_msgs/msg/Detection3D", "id"): "tracking_id",
}
# Fields that older definitions lack and we can do without.
_ADDED_LATER: dict[tuple[str, str], Any] = {
    ("vision_msgs/msg/Detection2D", "id"): "",
    ("vision_msgs/msg/Detection3D", "id"): "",
    ("autoware_perception_msgs/msg/TrafficLightGroup", "predictions"): [],
}


def current_type(type_name: str) -> str:
    return _RENAMED_TYPES.get(_full(type_name), _full(type_name))


def as_current(topic: Topic) -> Topic:
    return replace(topic, type=current_type(topic.type))


def converter(topic: Topic) -> Callable[[bytes], bytes] | None:
    """None where the bytes are right, or not ours to read. A message that cannot be converted becomes empty."""
    ours, theirs = current_type(topic.type), _full(topic.type)
    if ours not in typestore().fielddefs or not (ours in INPUT_TYPES or ours.startswith("roadcast/")):
        return None
    if topic.encoding not in (CDR, ROS1):
        raise RoadcastError(f"{topic.name} is serialised as {topic.encoding!r}; roadcast reads only ROS 2 and ROS 1.")
    if not topic.definition.strip() and topic.encoding == CDR:
        return None
    source = get_typestore(Stores.EMPTY)
    try:
        definitions = get_types_from_msg(topic.definition, theirs)
        if topic.encoding == CDR and all(_is_ours(name, fields) for name, (_, fields) in definitions.items()):
            return None
        source.register(definitions)
        rebuild = _struct_converter(source, theirs, ours)
    except (TypesysError, KeyError) as error:
        raise RoadcastError(f"The bag's definition of {topic.type}, on {topic.name}, cannot be read.") from error
    except LookupError as error:
        raise RoadcastError(
            f"{topic.name} has a version of {topic.type} that roadcast cannot read: {error}."
        ) from error
    read = source.deserialize_ros1 if topic.encoding == ROS1 else source.deserialize_cdr

    def convert(data: bytes) -> bytes:
        try:
            return serialize(rebuild(read(data, theirs)))
        except (SerdeError, ValueError, IndexError):
            return b""

    return convert


def _full(type_name: str) -> str:
    return type_name.replace("/", "/msg/") if type_name.count("/") == 1 else type_name


def _is_ours(name: str, fields: object) -> bool:
    return name in typestore().fielddefs and typestore().fielddefs[name][1] == fields


def _struct_converter(source: Typestore, theirs: str, ours: str) -> Converter:
    """Raises LookupError for a field that cannot be filled."""
    available = {name.lower(): (name, shape) for name, shape in source.fielddefs[theirs][1]}
    getters: list[Converter] = []
    shape: Any
    for name, shape in typestore().fielddefs[ours][1]:
        older = _OLDER_NAMES.get((ours, name))
        if found := available.get(name) or available.get(older or name):
            getters.append(partial(_converted, attrgetter(found[0]), _field_converter(source, found[1], shape, name)))
        elif older == "":
            getters.append(_struct_converter(source, theirs, shape[1]))
        elif (ours, name) in _ADDED_LATER:
            getters.append(partial(_constant, _ADDED_LATER[ours, name]))
        else:
            raise LookupError(f"{theirs} has no field {name}")
    return lambda value: message(ours, *[get(value) for get in getters])


def _converted(get: Converter, convert: Converter, value: Any) -> Any:
    return convert(get(value))


def _constant(constant: Any, _: Any) -> Any:
    return constant


def _field_converter(source: Typestore, theirs: Any, ours: Any, name: str) -> Converter:
    if ours[0] == theirs[0] == Nodetype.NAME:
        return _struct_converter(source, theirs[1], ours[1])
    if ours[0] == theirs[0] == Nodetype.BASE and ours[1][0] == "string":
        return str  # class ids were once numbers
    if ours[0] == theirs[0] == Nodetype.SEQUENCE and ours[1][0][0] == Nodetype.NAME:
        item = _field_converter(source, theirs[1][0], ours[1][0], name)
        return lambda values: [item(value) for value in values]
    if ours == theirs:
        return lambda value: value
    raise LookupError(f"its field {name} has another type")
