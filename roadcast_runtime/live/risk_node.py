"""Scenes, cut-in intent and paths in, risk levels out."""

from risk_assessment.assessor import RiskAssessor
from roadcast_core.codecs.stages import RISKS
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Status
from roadcast_runtime.live import topics
from roadcast_runtime.live.join import Joined
from roadcast_runtime.live.scene_node import SceneNode


class RiskNode(SceneNode):
    stage = "risk"
    awaits = (topics.CUT_IN, topics.TRAJECTORIES)
    deadline_share = 0.75  # the rest is for its own work, which the forecast node is waiting for

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._assessor = RiskAssessor(self.parameters)
        self._publisher = self.publisher(topics.RISK, RISKS.type)

    def retune(self, parameters: Parameters) -> None:
        self._assessor.retune(parameters)

    def answer(self, joined: Joined) -> None:
        risks = self._assessor.step(joined.scene, joined.content(topics.CUT_IN), joined.content(topics.TRAJECTORIES))
        status = Status.OK if len(joined.answers) == len(self.awaits) else Status.DEGRADED
        self._publisher.publish(RISKS.encode(joined.scene, risks, status))
