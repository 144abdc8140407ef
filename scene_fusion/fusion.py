"""The fusion stage's face: arrivals in, scenes out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass

import numpy as np

from roadcast_core.health import InputHealth
from roadcast_core.measurements import (
    Arrival,
    CameraInfo,
    CanFrame,
    Mountings,
    Plan,
    Signals,
    Stamped,
    Undecodable,
)
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME_NS, SECOND
from scene_fusion.frame_clock import FrameClock
from scene_fusion.input_state import InputState, Role
from scene_fusion.rejected import Rejected
from scene_fusion.rig import Rig
from scene_fusion.scene_builder import SceneBuilder
from scene_fusion.timeline import Entry, Timeline

CanReader = Callable[[CanFrame], Stamped | None]
NEEDED = {"twist": Role.SPEED, "radar": Role.OBJECTS, "camera": Role.OBJECTS}  # named when their role is unserved


class Fusion:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._rig = Rig(parameters)
        self._can_readers = _can_readers(parameters)
        self._timeline = Timeline(self._rig.streams)
        self._builder = SceneBuilder(parameters, self._rig, epoch=0, first_id=1)
        self._clock: FrameClock | None = None
        self._previous: dict[str, Entry] = {}
        self._ego_lag = 0
        self._now = 0

    def push(self, arrival: Arrival) -> list[Scene]:
        """The frames that are complete once this message is in, oldest first."""
        # Frames whose wait ran out before it came close without it, as they would have live.
        scenes = self.poll(arrival.time - 1)
        self._now = arrival.time
        state = self._rig.inputs.get(arrival.input)
        if state is None:
            return scenes
        state.messages += 1
        try:
            entry = self._entry(state, arrival)
        except Rejected as rejection:
            state.reject(arrival.time, rejection)
            return scenes
        if entry is None:
            return scenes
        if self._clock and self._timeline.admits(entry, self._clock.next_frame):
            self._accept(entry, self._clock)
        elif first_entries := self._timeline.hold(entry):
            scenes += self._flush()
            self._start_afresh(first_entries)
        return scenes + self.poll(arrival.time)

    def poll(self, now: int) -> list[Scene]:
        """The frames that are complete by this time on the arrival clock."""
        scenes = []
        while self._clock and (deadline := self._clock.deadline()) is not None and deadline <= now:
            scenes.append(self._builder.build(*self._clock.close(), now))
        return scenes

    @property
    def deadline(self) -> int | None:
        """When to call `poll` if no message comes first."""
        return self._clock.deadline() if self._clock else None

    def finish(self) -> list[Scene]:
        """The frames still open when input ends."""
        self._timeline.finish()
        return self._flush()

    def health(self, now: int) -> list[InputHealth]:
        served = {state.role for state in self._rig.streams if state.messages}
        return [
            state.health(now, name not in NEEDED or NEEDED[name] in served) for name, state in self._rig.inputs.items()
        ]

    def _entry(self, state: InputState, arrival: Arrival) -> Entry | None:
        """The message as a measurement for the frame clock, if it is one; anything else is taken in here."""
        measurement = arrival.measurement
        if isinstance(measurement, Undecodable):
            raise Rejected("undecodable", f"A message on {state.topic} cannot be decoded: {measurement.reason}")
        if isinstance(measurement, Mountings):
            for mounting in measurement.poses:
                with state.using(arrival.time):
                    self._rig.frames.add(mounting)
            return None
        if isinstance(measurement, CameraInfo):
            self._rig.calibrate(state.name, measurement)
            return None
        if isinstance(measurement, CanFrame):
            decoded = self._can_readers[state.name](measurement)
            if decoded is None:
                return None
            measurement = decoded
        entry = Entry(state, arrival.time, self._stamp(state, measurement.stamp, arrival.time), measurement)
        if isinstance(measurement, Plan | Signals):
            with state.using(arrival.time):
                if isinstance(measurement, Plan):
                    self._builder.plans.add(entry.stamp, measurement)
                else:
                    self._builder.signals.append((entry.stamp, measurement.stop_ids))
                state.note(arrival.time, entry.stamp)
            return None
        previous, self._previous[state.name] = self._previous.get(state.name), entry
        if previous and previous.stamp == entry.stamp and _same(previous.measurement, measurement):
            state.dropped["repeated"] += 1
            return None
        return entry

    def _stamp(self, state: InputState, header: int, arrival: int) -> int:
        group = self._rig.parameters[state.name]
        offset = round(group.time_offset * SECOND)
        if group.time_source == "receive":
            # Where the arrival clock is plainly not the sensors' (a bag is playing), go by the ego's stamps.
            return arrival + offset - (self._ego_lag if abs(self._ego_lag) > SECOND else 0)
        if header == 0:
            raise Rejected("stamped zero", f"{state.topic} is stamped zero: set {state.name}.time_source=receive.")
        if state.role is Role.SPEED and (self._clock is None or not state.strays):
            self._ego_lag = state.lag if state.stamp is not None else arrival - header - offset
        return header + offset

    def _accept(self, entry: Entry, clock: FrameClock) -> None:
        self._timeline.extend(entry)
        clock.add(entry)

    def _flush(self) -> list[Scene]:
        scenes = []
        while self._clock and self._timeline.newest and self._clock.next_frame <= self._timeline.newest.stamp:
            scenes.append(self._builder.build(*self._clock.close(), self._now))
        return scenes

    def _start_afresh(self, entries: list[Entry]) -> None:
        if self._clock is not None:
            old = self._builder
            self._builder = SceneBuilder(self._parameters, self._rig, old.epoch + 1, old.tracker.next_id)
        self._timeline.start_afresh()
        # Frames keep step with an object source, so that one at 25 Hz never waits for the next frame.
        objects = [entry.stamp for entry in entries if entry.input.role is Role.OBJECTS]
        first_speed = min(entry.stamp for entry in entries if entry.input.role is Role.SPEED)
        first_frame = max(objects or [entries[-1].stamp])
        while first_frame < first_speed:
            first_frame += FRAME_NS
        self._clock = FrameClock(self._rig.streams, first_frame, round(self._parameters.frame_wait * SECOND))
        for entry in entries:
            self._accept(entry, self._clock)


def track(arrivals: Iterable[Arrival], parameters: Parameters | None = None) -> Iterator[Scene]:
    """Every scene of a recording."""
    fusion = Fusion(parameters or Parameters())
    for arrival in arrivals:
        yield from fusion.push(arrival)
    yield from fusion.finish()


def _can_readers(parameters: Parameters) -> dict[str, CanReader]:
    """cantools takes a while to import, so only those who read CAN pay for it."""
    readers: dict[str, CanReader] = {}
    if parameters.can.dbc:
        from scene_fusion.can_motion import CanMotion

        readers["can"] = CanMotion(parameters.can).read
    if parameters.can_radar.dbc:
        from scene_fusion.can_radar import CanRadar

        readers["can_radar"] = CanRadar(parameters.can_radar).read
    return readers


def _same(first: object, second: object) -> bool:
    """Whether two measurements hold the same values: a bridge or a merged bag can deliver each message twice."""
    if not is_dataclass(first):
        a, b = np.asarray(first), np.asarray(second)
        return a.shape == b.shape and bool(((a == b) | ((a != a) & (b != b))).all())  # NaN matches NaN
    return type(first) is type(second) and all(
        _same(getattr(first, f.name), getattr(second, f.name)) for f in fields(first)
    )
