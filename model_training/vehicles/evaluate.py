"""`roadcast evaluate vehicles`: paths, lane choice and junction exits beside their baselines, and an ablation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from model_training.reporting import Estimate, bootstrap, markdown_table, plot, write_report
from model_training.request import Request
from model_training.vehicles.choice_report import exit_table, lane_table
from model_training.vehicles.collecting import OWN_DRIVES, Collection, collect, split
from model_training.vehicles.episodes import (
    EVALUATION_SOURCES,
    FULL_TRAFFIC,
    JUNCTIONS,
    SINGLE_VEHICLES,
    UNSEEN_JUNCTION,
    URBAN,
)
from model_training.vehicles.samples import Samples
from model_training.vehicles.scoring import SECONDS, Errors, errors_of, scorable
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from trajectory_prediction.vehicles.habits import HABIT_FEATURES
from trajectory_prediction.vehicles.predictor import PathMaker
from trajectory_prediction.vehicles.traffic_ahead import TRAFFIC_FEATURES

MOVING = 3.0  # m in 3 s; at a junction the vehicles that only wait would flatter every model
ABLATED = (SINGLE_VEHICLES, FULL_TRAFFIC, URBAN, UNSEEN_JUNCTION, OWN_DRIVES)
AT_JUNCTIONS = (URBAN, JUNCTIONS, UNSEEN_JUNCTION)


@dataclass(frozen=True, eq=False)
class Case:
    """A row of the tables."""

    name: str
    samples: list[Samples]
    at_junction: bool

    @property
    def second(self) -> int:
        return 3 if self.at_junction else 5

    def average(self, errors: Floats) -> float:
        return float(errors.mean()) if self.at_junction else _rms(errors)

    def ratio(self, errors: Errors, own: Floats) -> Estimate:
        model, baseline = own[:, self.second - 1], errors.baseline(self.second)
        return bootstrap(lambda rows: self.average(model[rows]) / self.average(baseline[rows]), errors.vehicle, 200)


def evaluate(request: Request) -> None:
    collection = collect(request, EVALUATION_SOURCES, held_out_only=True)
    report(request, collection if request.recordings else split(collection, held_out=True))


def report(request: Request, collection: Collection) -> None:
    cases = [case for case in _cases(collection) if case.samples]
    if not cases:
        raise RoadcastError("No vehicle in the recordings was tracked for 7 s, which scoring a path needs.")
    maker = PathMaker(request.parameters, mapped=True)
    scored = [(case, errors_of(maker, case.samples)) for case in cases]
    _plot(request.output / "vehicles_errors.png", scored[:3])
    write_report(
        request.output / "evaluation.md",
        "## RMSE of the likeliest path / of constant velocity, m",
        markdown_table(["Samples", *(f"{second} s" for second in SECONDS)], [_by_second(*each) for each in scored]),
        "## Error as a share of constant velocity's\n\nRMSE at 5 s; at junctions, moving vehicles' mean error at 3 s.",
        markdown_table(
            ["Samples", "Count", "Vehicles", "Constant velocity, m", "Likeliest", "Best of six", "In the 90% ellipse"],
            [_summary(*each) for each in scored],
        ),
        "## Lane choice",
        lane_table(maker, collection),
        "## Junction exit",
        exit_table(request.parameters, collection),
        "## Ablation\n\nLikeliest / best of six, as shares of constant velocity's error. Nothing is retrained.",
        _ablation(request.parameters, [case for case in cases if case.name in ABLATED]),
    )


def _cases(collection: Collection) -> Iterator[Case]:
    """A road is scored without its map. A junction is scored with its map, the vehicles off it included."""
    for name, groups in collection.items():
        at_junction = name in AT_JUNCTIONS
        if name in EVALUATION_SOURCES and name != UNSEEN_JUNCTION:
            groups = [samples for samples in groups if samples.mapped == at_junction]
        second, moving = (3, MOVING) if at_junction else (5, 0.0)
        for clean in (True, False):
            chosen = [scorable(samples, second, clean=clean, moving=moving) for samples in groups]
            yield Case(name if clean else f"{name}, noisy sensors", [s for s in chosen if len(s)], at_junction)


def _rms(errors: Floats) -> float:
    known = errors[np.isfinite(errors)]
    return float(np.sqrt((known**2).mean())) if len(known) else np.nan


def _by_second(case: Case, errors: Errors) -> list[object]:
    cells = (f"{_rms(errors.likeliest[:, s - 1]):.2f} / {_rms(errors.baseline(s)):.2f}" for s in SECONDS.tolist())
    return [case.name, *cells]


def _summary(case: Case, errors: Errors) -> list[object]:
    counts = len(errors), len(np.unique(errors.vehicle))
    ratios = case.ratio(errors, errors.likeliest), case.ratio(errors, errors.best)
    covered = errors.covered[:, case.second - 1].mean()
    return [case.name, *counts, case.average(errors.baseline(case.second)), *ratios, covered]


def _ablation(parameters: Parameters, cases: list[Case]) -> str:
    def maker(**changes: object) -> PathMaker:
        changed = parameters.model_copy(update={"vehicles": parameters.vehicles.model_copy(update=changes)})
        return PathMaker(changed, mapped=True)

    variants: dict[str, tuple[PathMaker, Callable[[Samples], Samples] | None]] = {
        "Everything": (maker(), None),
        "No traffic ahead": (maker(), partial(_without, "routes", len(TRAFFIC_FEATURES))),
        "No habits": (maker(), partial(_without, "vehicle", len(HABIT_FEATURES))),
        "No lane choice: the nearest lane, straight on": (maker(), _first_route_only),
        "No junction exit model": (maker(junction_exits=False), None),
        "No interaction costs": (maker(interaction=False), None),
        "The paper's sampled speeds": (maker(speeds="sampled"), None),
    }
    rows = []
    for name, (variant, change) in variants.items():
        row = [name]
        for case in cases:
            errors = errors_of(variant, [change(samples) if change else samples for samples in case.samples])
            baseline = case.average(errors.baseline(case.second))
            shares = (case.average(own[:, case.second - 1]) / baseline for own in (errors.likeliest, errors.best))
            row.append(" / ".join(f"{share:.3f}" for share in shares))
        rows.append(row)
    return markdown_table(["", *(case.name for case in cases)], rows)


def _without(tensor: str, last: int, samples: Samples) -> Samples:
    values = getattr(samples.situation.inputs, tensor).copy()
    values[..., -last:] = 0
    inputs = replace(samples.situation.inputs, **{tensor: values})
    return replace(samples, situation=replace(samples.situation, inputs=inputs))


def _first_route_only(samples: Samples) -> Samples:
    situation = samples.situation
    valid, features = situation.routes.valid.copy(), situation.inputs.routes.copy()
    valid[:, 1:], features[:, 1:] = False, 0
    routes = replace(situation.routes, valid=valid, cut_in=np.zeros_like(valid))
    return replace(
        samples, situation=replace(situation, routes=routes, inputs=replace(situation.inputs, routes=features))
    )


def _plot(path: Path, scored: list[tuple[Case, Errors]]) -> None:
    with plot(path, 1, len(scored)) as panels:
        for axes, (case, errors) in zip(panels, scored, strict=True):
            axes.plot(SECONDS, [_rms(errors.baseline(s)) for s in SECONDS.tolist()], "o-", label="Constant velocity")
            for label, own in (("Likeliest path", errors.likeliest), ("Best of six", errors.best)):
                axes.plot(SECONDS, [_rms(column) for column in own.T], "o-", label=label)
            axes.set(title=case.name, xlabel="Seconds ahead", ylabel="RMSE, m", xticks=SECONDS)
        panels[0].legend()
