"""Everything about a group of vehicles that their paths depend on. Training reads scenes through this too."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.plane import Points, as_points
from trajectory_prediction.vehicles.features import Inputs, model_inputs
from trajectory_prediction.vehicles.habits import Habits
from trajectory_prediction.vehicles.junction_view import JunctionViews, junction_views
from trajectory_prediction.vehicles.map_routes import Ahead, map_routes
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.others import Others
from trajectory_prediction.vehicles.road_routes import road_routes
from trajectory_prediction.vehicles.routes import Routes
from trajectory_prediction.vehicles.traffic_ahead import TRAFFIC_FEATURES, traffic_on_lanes, traffic_on_map

LEADER_GAP = TRAFFIC_FEATURES.index("leader_gap")


@dataclass(frozen=True, eq=False)
class EgoPlans(Table):
    centre: Points  # N x P: where the middle of the ego will be, repeated for each vehicle


@dataclass(frozen=True, eq=False)
class Situation:
    """N vehicles that are all on the map, or all off it; then the last two fields are None."""

    movers: Movers
    routes: Routes
    inputs: Inputs
    ego: EgoPlans
    ahead: Ahead | None = None
    views: JunctionViews | None = None

    def __len__(self) -> int:
        return len(self.movers)

    def take(self, rows: Ints | Mask | slice) -> "Situation":
        taken: list[Any] = [None if table is None else table.take(rows) for table in self._tables()]
        return Situation(*taken)

    @classmethod
    def stacked(cls, situations: Sequence["Situation"]) -> "Situation":
        columns = zip(*(situation._tables() for situation in situations), strict=True)
        stacks: list[Any] = [None if tables[0] is None else tables[0].stacked(tables) for tables in columns]
        return cls(*stacks)

    def _tables(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]


class Surveyor:
    """Uses the map for vehicles on it while the ego is localised, and the scene's lanes for the rest."""

    def __init__(self, lane_map: LaneMap | None) -> None:
        self._map = lane_map
        self._habits = Habits()

    def survey(self, scene: Scene, rows: Ints) -> list[Situation]:
        movers, others = Movers.of(scene, rows), Others.of(scene)
        groups: list[tuple[Movers, Routes, Floats, Ahead | None]] = []
        if self._map and scene.localised and (mapped := map_routes(self._map, scene, movers)):
            groups.append((mapped[0], mapped[1], traffic_on_map(mapped[0], mapped[1], others), mapped[2]))
            movers = movers.take(~np.isin(movers.row, mapped[0].row))
        if len(movers):
            routes = road_routes(scene, movers)
            groups.append((movers, routes, traffic_on_lanes(movers, routes, others), None))

        habits = self._habits.update(scene, [g[0] for g in groups], [g[2][:, 0, LEADER_GAP] for g in groups])
        plan = as_points(scene.ego.plan) + (scene.ego.front - scene.ego.rear) / 2
        situations = []
        for (movers, routes, traffic, ahead), habit in zip(groups, habits, strict=True):
            inputs = model_inputs(scene, movers, routes, traffic, habit, None if ahead is None else ahead.junction)
            views = junction_views(self._map, scene, movers, routes, ahead) if self._map and ahead else None
            plans = EgoPlans(np.tile(plan.astype(np.complex64), (len(movers), 1)))
            situations.append(Situation(movers, routes, inputs, plans, ahead, views))
        return situations
