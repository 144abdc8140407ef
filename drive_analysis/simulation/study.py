"""Runs predictors through the same seeded scenes, and tunes the planner for each on scenes of their own."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np
from tqdm import tqdm

from drive_analysis.simulation import recorded_scenes, scripted_scenes, traffic_scenes
from drive_analysis.simulation.loop import drive_through
from drive_analysis.simulation.outcome import Outcome, judge
from drive_analysis.simulation.predictors import PREDICTORS, Predictor
from drive_analysis.simulation.scenario import Scenario
from planner_feed.example_planner import Settings
from roadcast_core.parameters import Parameters

Maker = Callable[[int, np.random.Generator], Scenario]

FAMILIES = {
    "grid_cut_in": len(scripted_scenes.CUT_IN_GRID),
    "recorded_cut_in": 40,
    "crossing_pedestrian": 40,
    "hidden_pedestrian": 30,
    "braking_lead": 30,
    "recorded_lane_keeping": 30,
    "pavement": 25,
    "ordinary_traffic": 30,
}
RECORDED = ("recorded_cut_in", "recorded_lane_keeping")

CANDIDATES = [Settings(look_ahead=ahead, margin=margin) for ahead, margin in product((2.0, 4.0), (0.1, 0.5))]
COLLISION_COST, HARD_BRAKE_COST, NEEDLESS_BRAKE_COST = 10, 1, 1
# What `roadcast simulate --tune` chose.
TUNED = {
    "constant_velocity": Settings(look_ahead=2.0, margin=0.5),
    "autoware_a": Settings(look_ahead=2.0, margin=0.5),
    "autoware_b": Settings(look_ahead=2.0, margin=0.5),
    "roadcast": Settings(look_ahead=2.0, margin=0.1),
}


@dataclass(frozen=True)
class Run:
    family: str
    scene: str
    predictor: str
    settings: Settings
    outcome: Outcome


@dataclass(frozen=True)
class Study:
    families: Sequence[str]
    share: float  # of each family's scenes
    seed: int
    data: Path
    parameters: Parameters
    jobs: int = 1
    for_tuning: bool = False  # other seeds, and other recorded drivers

    def run(self, drivers: Sequence[tuple[str, Settings]]) -> list[Run]:
        """Every scene with each (predictor, settings), scene by scene."""
        scenes = list(self._scenes())
        work = partial(_run_scene, drivers, self.parameters.model_dump_json())
        with ProcessPoolExecutor(self.jobs) as pool:
            done = tqdm(pool.map(work, scenes), total=len(scenes), unit=" scenes", disable=None, leave=False)
            return [run for runs in done for run in runs]

    def _scenes(self) -> Iterator[tuple[str, Maker, int, list[int]]]:
        makers: dict[str, Maker] = {
            "grid_cut_in": scripted_scenes.grid_cut_in,
            "crossing_pedestrian": scripted_scenes.crossing_pedestrian,
            "hidden_pedestrian": scripted_scenes.hidden_pedestrian,
            "braking_lead": scripted_scenes.braking_lead,
            "pavement": scripted_scenes.pavement,
            "ordinary_traffic": traffic_scenes.ordinary_traffic,
        }
        if set(RECORDED) & set(self.families):
            pools = recorded_scenes.profiles(self.data, held_out=not self.for_tuning)
            makers |= {name: partial(recorded_scenes.approaching, p) for name, p in zip(RECORDED, pools, strict=True)}
        for family in self.families:
            seed, total = [self.seed, self.for_tuning, crc32(family.encode())], FAMILIES[family]
            for number in np.random.default_rng(seed).permutation(total)[: max(round(total * self.share), 1)].tolist():
                yield family, makers[family], number, [*seed, number]


@cache
def _predictor(name: str, parameters: str) -> Predictor:
    return PREDICTORS[name](Parameters.model_validate_json(parameters))


def _run_scene(
    drivers: Sequence[tuple[str, Settings]], parameters: str, scene: tuple[str, Maker, int, list[int]]
) -> list[Run]:
    """`parameters` is JSON, which can key a cache."""
    family, make, number, seed = scene
    scenario, runs = make(number, np.random.default_rng(seed)), []
    for name, settings in drivers:
        noise = np.random.default_rng([*seed, 1])
        predictor = _predictor(name, parameters)
        trace = drive_through(scenario, predictor, settings, Parameters.model_validate_json(parameters), noise)
        runs.append(Run(family, scenario.drive.name, name, settings, judge(scenario, trace)))
    return runs


def cost(outcomes: Iterable[Outcome]) -> float:
    """What tuning minimises. Peak braking only breaks ties."""
    return sum(
        COLLISION_COST * o.collision
        + HARD_BRAKE_COST * o.hard_brakes
        + NEEDLESS_BRAKE_COST * o.needless_brakes
        + o.peak_braking / 1000
        for o in outcomes
    )


def tuning_costs(study: Study, predictors: Sequence[str]) -> Mapping[str, Mapping[Settings, float]]:
    """The same candidates for every predictor."""
    runs = study.run(list(product(predictors, CANDIDATES)))
    return {
        name: {s: cost(run.outcome for run in runs if (run.predictor, run.settings) == (name, s)) for s in CANDIDATES}
        for name in predictors
    }
