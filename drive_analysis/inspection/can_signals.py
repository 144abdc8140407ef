"""Finds the ego's speed and yaw rate in a DBC file, among the messages that the bag's CAN topics carry."""

from collections.abc import Iterator

from cantools.database.can import Message

from drive_analysis.inspection.finding import Finding, Verdict
from drive_analysis.inspection.survey import Survey, TopicSurvey
from drive_analysis.inspection.topics import choice_of
from roadcast_core.codecs.inputs import decoder, type_names
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import CanFrame
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import changed
from scene_fusion import dbc

MAX_ALTERNATIVES = 4
# By parameter: its quantity, and words that a name has if it is the one, or has not.
_WANTED = {
    "speed": ("speed", ("speed", "spd", "veh"), ("wheel", "whl", "set", "cruise", "ui", "limit", "target")),
    "yaw_rate": ("turn rate", ("yaw",), ("steer", "roll", "pitch", "offset")),
}


def can_buses(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    buses = [topic for topic in topics.values() if topic.type == type_names.CAN_FRAME]
    for wanted in choice_of(topics, parameters).unfed:
        if buses and wanted.input in ("can", "can_radar") and wanted.parameter not in changed(parameters):
            best = max(buses, key=lambda bus: len(_carried(bus, wanted.input, parameters))).name
            text = f"{best} carries most of the messages of {wanted.input}.dbc."
            yield Finding(Verdict.FOUND, text, {wanted.parameter: best})


def can_signals(topics: Survey, parameters: Parameters) -> Iterator[Finding]:
    bus_name = next((route.topic for route in choice_of(topics, parameters).routes if route.input == "can"), None)
    if bus_name is None or parameters.can.speed or parameters.can.yaw_rate or parameters.can.steering_angle:
        return
    messages = _carried(topics[bus_name], "can", parameters)
    for field, (quantity, likely, unlikely) in _WANTED.items():
        names = [
            f"{message.name}.{signal.name}"
            for message in messages
            for signal in message.signals
            if _measures(message, signal.name, quantity) and _count(f"{message.name}.{signal.name}", likely)
        ]
        names.sort(key=lambda name: (_count(name, unlikely), len(name)))
        if names:
            others = f" Others are {', '.join(names[1 : 1 + MAX_ALTERNATIVES])}." if names[1:] else ""
            text = f"By its name and unit, {names[0]} is the {field.replace('_', ' ')}.{others}"
            yield Finding(Verdict.CHECK, text, {f"can.{field}": names[0]})
        else:
            yield Finding(Verdict.CHECK, f"No signal on {bus_name} has the name and unit for can.{field}: set it.")


def _carried(bus: TopicSurvey, name: str, parameters: Parameters) -> list[Message]:
    frames = map(decoder(name, bus.type, parameters), bus.samples)
    ids = {(frame.id, frame.extended) for frame in frames if isinstance(frame, CanFrame)}
    messages = dbc.load(getattr(parameters, name).dbc, f"{name}.dbc").messages
    return [message for message in messages if (message.frame_id, message.is_extended_frame) in ids]


def _measures(message: Message, signal: str, quantity: str) -> bool:
    try:
        dbc.reading(message, signal, quantity, "")
    except RoadcastError:
        return False
    return True


def _count(name: str, words: tuple[str, ...]) -> int:
    return sum(word in name.lower() for word in words)
