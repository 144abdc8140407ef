"""Scenes in, cut-in intent out."""

from cutin_prediction.predictor import CutInPredictor
from roadcast_core.codecs.stages import CUT_INS
from roadcast_core.parameters import Parameters
from roadcast_runtime.live import topics
from roadcast_runtime.live.join import Joined
from roadcast_runtime.live.scene_node import SceneNode


class CutInNode(SceneNode):
    stage = "cut_in"

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._predictor = CutInPredictor(self.parameters)
        self._publisher = self.publisher(topics.CUT_IN, CUT_INS.type)

    def retune(self, parameters: Parameters) -> None:
        self._predictor.retune(parameters)

    def answer(self, joined: Joined) -> None:
        self._publisher.publish(CUT_INS.encode(joined.scene, self._predictor.step(joined.scene)))
