"""The messages between the live nodes: the scene, and each later stage's answer to it."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from roadcast_core.codecs.flat import FlatCodec
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import (
    MAX_MODES,
    CutIns,
    Intent,
    Level,
    Paths,
    PedestrianRisks,
    Risks,
    SceneRisk,
    Trajectories,
)
from roadcast_core.road import STATIONS, Road
from roadcast_core.scene import Ego, RoadUsers, Scene, Status
from roadcast_core.timebase import HISTORY_SAMPLES as H
from roadcast_core.timebase import PATH_POINTS as P

T = TypeVar("T")
Values = dict[str, Any]
Shapes = dict[str, tuple[int, ...]]

# The shape of one road user's part of each column, where it is not one number.
_USER_ROWS: Shapes = {
    "uuid": (16,),
    "size": (3,),
    "position_sigma": (2,),
    "velocity_sigma": (2,),
    "positions": (H, 2),
    "velocities": (H, 2),
    "accelerations": (H, 2),
    "headings": (H,),
}
_CUT_IN_ROWS: Shapes = {"probabilities": (len(Intent),)}
_PATH_ROWS: Shapes = {"probabilities": (MAX_MODES,), "points": (MAX_MODES, P, 2), "spread": (MAX_MODES, P, 3)}
_SCENE_SHAPES: Shapes = {
    "ego_poses": (H, 3),
    "ego_speeds": (H,),
    "ego_yaw_rates": (H,),
    "ego_accelerations": (H, 2),
    "ego_path": (P, 2),
    "ego_plan": (P, 2),
    "road_centre": STATIONS.shape,
}


class Frame(NamedTuple):
    """Names a scene. Later scenes compare greater, even after a jump back in time."""

    epoch: int
    stamp: int


@dataclass(frozen=True, eq=False)
class StageMessage(Generic[T]):
    frame: Frame
    status: Status
    content: T


class StageCodec(Generic[T]):
    def __init__(self, name: str, flatten: Callable[[T], Values], rebuild: Callable[[Values], T]) -> None:
        self._flat, self._flatten, self._rebuild = FlatCodec(name), flatten, rebuild
        self.type = self._flat.type

    def encode(self, scene: Scene, content: T, status: Status = Status.OK) -> bytes:
        """The message's status is the worse of `status` and the scene's."""
        frame = {"stamp": scene.stamp, "epoch": scene.epoch, "status": max(scene.status, status), "id": scene.users.id}
        return self._flat.encode(self._flatten(content) | frame)

    def decode(self, message: bytes) -> StageMessage[T]:
        try:
            values = self._flat.decode(message)
            return StageMessage(
                Frame(values["epoch"], values["stamp"]), Status(values["status"]), self._rebuild(values)
            )
        except (struct.error, ValueError) as error:
            raise RoadcastError(f"A {self.type} message is damaged: {error}.") from error


def _fields(part: Any, prefix: str = "") -> Values:
    return {prefix + name: getattr(part, name) for name in part.__dataclass_fields__}


def _part(kind: Any, values: Values, prefix: str) -> Any:
    return kind(*(values[prefix + name] for name in kind.__dataclass_fields__))


def _table(kind: Any, values: Values, rows: Shapes, prefix: str = "") -> Any:
    count = len(values["id"])
    return kind(*(values[prefix + name].reshape(count, *rows.get(name, ())) for name in kind.__dataclass_fields__))


def _flat_scene(scene: Scene) -> Values:
    return _fields(scene) | _fields(scene.ego, "ego_") | _fields(scene.road, "road_") | _fields(scene.users)


def _scene(values: Values) -> Scene:
    values = values | {name: values[name].reshape(shape) for name, shape in _SCENE_SHAPES.items()}
    values["status"], values["users"] = Status(values["status"]), _table(RoadUsers, values, _USER_ROWS)
    values["ego"], values["road"] = _part(Ego, values, "ego_"), _part(Road, values, "road_")
    scene: Scene = _part(Scene, values, "")
    return scene


def _trajectories(values: Values) -> Trajectories:
    return Trajectories(values["priority"].reshape(len(values["id"])), _table(Paths, values, _PATH_ROWS))


def _risks(values: Values) -> Risks:
    scene_risk = SceneRisk(Level(values["scene_level"]), values["scene_probabilities"], values["scene_object_ids"])
    return Risks(scene_risk, _table(PedestrianRisks, values, {}, "pedestrian_"))


SCENE = StageCodec[Scene]("Scene", _flat_scene, _scene)
CUT_INS = StageCodec[CutIns]("CutIns", _fields, lambda values: _table(CutIns, values, _CUT_IN_ROWS))
TRAJECTORIES = StageCodec[Trajectories](
    "Trajectories", lambda answer: _fields(answer) | _fields(answer.paths), _trajectories
)
RISKS = StageCodec[Risks](
    "Risks", lambda risks: _fields(risks.scene, "scene_") | _fields(risks.pedestrians, "pedestrian_"), _risks
)
