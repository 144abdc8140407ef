"""Ego motion from the vehicle's own CAN frames."""

from cantools.database.can import Database, Message

from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import CanFrame
from roadcast_core.parameters.inputs import CanParameters
from scene_fusion import dbc
from scene_fusion.ego_motion import MotionSample
from scene_fusion.rejected import Rejected

QUANTITIES = {"speed": "speed", "yaw_rate": "turn rate", "steering_angle": "angle"}


class CanMotion:
    def __init__(self, parameters: CanParameters) -> None:
        self._wanted: dict[tuple[int, bool], tuple[Message, dict[str, dbc.Reading]]] = {}
        self._reversing = False
        self._reverse_value = 0.0
        database = dbc.load(parameters.dbc, "can.dbc")
        if not any(getattr(parameters, field) for field in QUANTITIES):
            raise RoadcastError("can.dbc is set, but not can.speed, can.yaw_rate or can.steering_angle.")
        for field, quantity in QUANTITIES.items():
            if setting := getattr(parameters, field):
                message, signal = _split(database, setting, f"can.{field}")
                self._want(message, field, dbc.reading(message, signal, quantity, f"can.{field}"))
        if parameters.gear:
            self._want_gear(*_split(database, parameters.gear, "can.gear"), parameters.reverse_gear)

    def read(self, frame: CanFrame) -> MotionSample | None:
        wanted = self._wanted.get((frame.id, frame.extended))
        if wanted is None:
            return None
        message, readings = wanted
        signals = dbc.decode(message, frame)
        values = {field: signals[r.name] * r.factor for field, r in readings.items() if r.name in signals}
        if not values and not message.is_multiplexed():
            raise Rejected("short frame", f"CAN frames of {message.name} are too short for the signals asked of it.")
        if "gear" in values:
            self._reversing = values.pop("gear") == self._reverse_value
        if self._reversing and "speed" in values:
            values["speed"] = -abs(values["speed"])
        return MotionSample(frame.stamp, frame.frame, **values) if values else None

    def _want(self, message: Message, field: str, reading: dbc.Reading) -> None:
        self._wanted.setdefault((message.frame_id, message.is_extended_frame), (message, {}))[1][field] = reading

    def _want_gear(self, message: Message, name: str, reverse: str) -> None:
        signal = dbc.find_signal(message, name, "can.gear")
        named = {str(label).lower(): raw for raw, label in (signal.choices or {}).items()}
        if reverse.lower() in named:
            self._reverse_value = named[reverse.lower()] * signal.scale + signal.offset
        elif reverse.lstrip("-").isdecimal():
            self._reverse_value = int(reverse)
        else:
            known = ", ".join(map(str, (signal.choices or {}).values())) or "none"
            raise RoadcastError(f"can.reverse_gear: '{reverse}' is neither a number nor a name of {name} ({known}).")
        self._want(message, "gear", dbc.Reading(signal.name, 1))


def _split(database: Database, setting: str, parameter: str) -> tuple[Message, str]:
    message, dot, signal = setting.strip().partition(".")
    if not dot:
        raise RoadcastError(f"{parameter} must be MESSAGE.SIGNAL, not '{setting}'.")
    return dbc.find_message(database, message.lstrip("-"), parameter), "-" * message.startswith("-") + signal
