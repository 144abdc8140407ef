"""All five stages in one process, as replay, the Python API and simulation run them."""

from collections.abc import Iterable, Iterator

from cutin_prediction.predictor import CutInPredictor
from planner_feed.forecaster import forecast
from risk_assessment.assessor import RiskAssessor
from roadcast_core.measurements import Arrival
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Forecast
from roadcast_core.scene import Scene
from scene_fusion.fusion import Fusion
from trajectory_prediction.predictor import TrajectoryPredictor


class Pipeline:
    def __init__(self, parameters: Parameters) -> None:
        self.fusion = Fusion(parameters)
        self.cut_in = CutInPredictor(parameters)
        self.trajectories = TrajectoryPredictor(parameters)
        self.risk = RiskAssessor(parameters)

    def push(self, arrival: Arrival) -> list[Forecast]:
        """The forecasts of the frames that this message completes."""
        return [self.step(scene) for scene in self.fusion.push(arrival)]

    def finish(self) -> list[Forecast]:
        return [self.step(scene) for scene in self.fusion.finish()]

    def run(self, arrivals: Iterable[Arrival]) -> Iterator[Forecast]:
        for arrival in arrivals:
            yield from self.push(arrival)
        yield from self.finish()

    def step(self, scene: Scene) -> Forecast:
        """The stages after fusion."""
        cut_ins, trajectories = self.cut_in.step(scene), self.trajectories.step(scene)
        return forecast(scene, cut_ins, trajectories, self.risk.step(scene, cut_ins, trajectories))
