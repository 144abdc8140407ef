"""Scenes in, priorities and paths out."""

from roadcast_core.codecs.stages import TRAJECTORIES
from roadcast_core.parameters import Parameters
from roadcast_runtime.live import topics
from roadcast_runtime.live.join import Joined
from roadcast_runtime.live.scene_node import SceneNode
from trajectory_prediction.predictor import TrajectoryPredictor


class TrajectoriesNode(SceneNode):
    stage = "trajectories"

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._predictor = TrajectoryPredictor(self.parameters)
        self._publisher = self.publisher(topics.TRAJECTORIES, TRAJECTORIES.type)

    def answer(self, joined: Joined) -> None:
        self._publisher.publish(TRAJECTORIES.encode(joined.scene, self._predictor.step(joined.scene)))
