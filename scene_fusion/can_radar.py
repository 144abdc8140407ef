"""Object lists from a radar that sends one CAN message for each of its slots."""

from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Boxes, CanFrame, Detections
from roadcast_core.parameters.inputs import CanRadarParameters
from roadcast_core.scene import Source
from scene_fusion import dbc
from scene_fusion.rejected import Rejected

QUANTITIES = {"x": "distance", "y": "distance", "vx": "speed", "vy": "speed"}


class CanRadar:
    def __init__(self, parameters: CanRadarParameters) -> None:
        database = dbc.load(parameters.dbc, "can_radar.dbc")
        for required in ("messages", "x", "y", "vx"):
            if not getattr(parameters, required):
                raise RoadcastError(f"can_radar.dbc is set, so can_radar.{required} is needed too.")
        messages = [m for m in database.messages if fnmatchcase(m.name.lower(), parameters.messages.lower())]
        if not messages:
            raise RoadcastError(f"can_radar.messages: no message of the DBC matches '{parameters.messages}'.")
        self._slots = {}
        for message in messages:
            readings = {
                field: dbc.reading(message, getattr(parameters, field), quantity, f"can_radar.{field}")
                for field, quantity in QUANTITIES.items()
                if getattr(parameters, field)
            }
            if parameters.valid:
                readings["valid"] = dbc.Reading(dbc.find_signal(message, parameters.valid, "can_radar.valid").name, 1)
            self._slots[message.frame_id, message.is_extended_frame] = message, readings
        self._sweep: dict[int, dict[str, float]] = {}
        self._last: CanFrame | None = None

    def read(self, frame: CanFrame) -> Detections | None:
        """A sweep, once every slot has reported or one reports again."""
        slot = self._slots.get((frame.id, frame.extended))
        if slot is None or (
            self._last and (frame.id, frame.stamp, frame.data) == (self._last.id, self._last.stamp, self._last.data)
        ):
            return None
        message, readings = slot
        signals = dbc.decode(message, frame)
        if any(reading.name not in signals for reading in readings.values()):
            raise Rejected("short frame", f"CAN frames of {message.name} are too short for the signals asked of it.")
        finished = self._finish() if frame.id in self._sweep else None
        self._sweep[frame.id] = {field: signals[r.name] * r.factor for field, r in readings.items()}
        self._last = frame
        # Closing on the highest id keeps sweeps whole even when the recording begins in the middle of one.
        return finished or (self._finish() if (frame.id, frame.extended) == max(self._slots) else None)

    def _finish(self) -> Detections:
        assert self._last is not None
        held = {slot: v for slot, v in self._sweep.items() if v.get("valid", 1) and (v["x"] or v["y"])}
        self._sweep = {}
        rows = np.array([(v["x"], v["y"], 0, v["vx"], v.get("vy", 0), 0) for v in held.values()], float).reshape(-1, 6)
        uuid = np.array([(slot + 1, 0) for slot in held], "<u8").reshape(-1, 2).view(np.uint8)
        boxes = replace(Boxes.at(rows[:, :3]), velocity=rows[:, 3:], uuid=uuid)
        return Detections(self._last.stamp, self._last.frame, Source.RADAR, boxes)
