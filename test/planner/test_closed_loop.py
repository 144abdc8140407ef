from dataclasses import replace

import numpy as np
import pytest
from planner import known_drive

from drive_analysis.hindsight.events import episodes
from drive_analysis.simulation.loop import drive_through, hidden
from drive_analysis.simulation.outcome import BRAKING, Trace, judge
from drive_analysis.simulation.predictors import PREDICTORS
from drive_analysis.simulation.scenario import CAR, PERSON, VAN, Actor, instants, staged
from drive_logs.scripted import LANE_WIDTH, brakes, changes_lane, steady
from planner_feed.example_planner import COMFORTABLE, ExamplePlanner, Settings
from roadcast_cli.main import main
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Level
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import FRAME


def scene(speed, *movers, duration=9):
    sizes = {Kind.CAR: CAR, Kind.PEDESTRIAN: PERSON, Kind.TRUCK: VAN}
    return staged("test", speed, [Actor(m.kind, sizes[m.kind], m.path(instants(duration))) for m in movers])


HAZARDS = {
    "standing car": scene(20, steady(Kind.CAR, 90, 0, 0)),
    "braking lead": scene(20, brakes(38, 0, 20, 2, 6)),
    "cut-in": scene(25, changes_lane(50, LANE_WIDTH, 17, 0, 1, 4)),
    "pedestrian": scene(12, steady(Kind.PEDESTRIAN, 58, -6.3, 0, 1.4)),
}


@pytest.fixture(scope="module")
def roadcast():
    return PREDICTORS["roadcast"](Parameters())


def run(scenario, predictor):
    return drive_through(scenario, predictor, Settings(), Parameters(), np.random.default_rng(0))


def holding_speed(scenario, frames, acceleration=0.0):
    speed = np.full(frames, scenario.speed)
    return Trace(speed * FRAME * np.arange(frames), speed, np.full(frames, acceleration), np.zeros(frames))


@pytest.mark.parametrize("hazard", HAZARDS)
def test_planner_and_risk_avoid_a_hazard_without_oscillating(roadcast, hazard):
    scenario, levels, planned = HAZARDS[hazard], [], []

    def watched(frame):
        forecast = roadcast(frame)
        levels.append(forecast.risks.scene.level)
        planned.append(frame.ego.has_plan)
        return forecast

    trace = run(scenario, watched)
    assert all(planned[30:])  # the loop really is closed
    assert not judge(scenario, trace).collision
    t = np.arange(len(trace.x)) * FRAME
    first, *later = episodes(t, trace.acceleration < -BRAKING)
    assert trace.command[first[0] : first[-1]].max() <= 0
    assert all(trace.acceleration[run].min() > -2 * COMFORTABLE for run in later)
    assert np.count_nonzero(np.diff(np.array(levels) == Level.HIGH, prepend=False)) <= 2


@pytest.mark.parametrize("hazard", HAZARDS)
def test_risk_never_falls_because_the_plan_is_to_brake(hazard):
    with_plan, without = (PREDICTORS["roadcast"](Parameters()) for _ in range(2))
    seen = set()

    def compared(frame):
        planless = replace(frame, ego=replace(frame.ego, plan=frame.ego.path, has_plan=False))
        forecast, reference = with_plan(frame), without(planless)
        assert forecast.risks.scene.level >= reference.risks.scene.level
        assert (forecast.risks.pedestrians.level >= reference.risks.pedestrians.level).all()
        seen.add(forecast.risks.scene.level)
        return forecast

    run(replace(HAZARDS[hazard], speed=HAZARDS[hazard].speed + 3), compared)
    assert max(seen) > Level.LOW


@pytest.mark.parametrize("name", PREDICTORS)
def test_nobody_brakes_for_a_slower_car_that_keeps_its_lane(name):
    scenario = scene(25, steady(Kind.CAR, 40, LANE_WIDTH, 18), duration=6)
    assert judge(scenario, run(scenario, PREDICTORS[name](Parameters()))).peak_braking < BRAKING


def test_a_run_does_not_depend_on_the_one_before(roadcast):
    short = scene(25, changes_lane(30, LANE_WIDTH, 18, 0, 0, 3), duration=2)
    assert np.array_equal(run(short, roadcast).command, run(short, roadcast).command)


def test_the_planner_honours_the_status():
    cruising = next(known_drive.forecasts())
    commands = {s: ExamplePlanner(Settings(set_speed=20)).step(replace(cruising, status=s)) for s in Status}
    assert [commands[s].acceleration for s in Status] == [0, -COMFORTABLE / 2, -COMFORTABLE]
    assert commands[Status.OK].plan[-1] == pytest.approx((100, 0))
    assert len(commands[Status.STALE].plan) == 0


def test_the_planner_yields_on_a_warning_alone():
    forecast = next(known_drive.forecasts())
    warned = replace(forecast, cut_ins=replace(forecast.cut_ins, warning=np.array([False, True, False])))
    command = ExamplePlanner(Settings(set_speed=20)).step(warned)
    assert (command.acceleration, command.reason) == (-COMFORTABLE, "yielding to a cut-in")


def test_the_judge_knows_a_collision_a_near_one_and_a_needless_brake():
    standing, beside = HAZARDS["standing car"], scene(20, steady(Kind.CAR, 90, LANE_WIDTH, 0))
    assert judge(standing, holding_speed(standing, 108)).collision  # the bumpers meet after 4.21 s
    near = judge(standing, holding_speed(standing, 81, -5.0))
    assert (near.collision, near.hard_brakes, near.needless_brakes) == (False, 1, 0)
    assert near.time_to_collision == pytest.approx(1.0, abs=0.02)
    passed = judge(beside, holding_speed(beside, 108, -2.0))
    assert (passed.collision, passed.hard_brakes, passed.needless_brakes) == (False, 0, 1)


def test_a_van_hides_only_who_is_behind_it():
    people = [steady(Kind.PEDESTRIAN, x, y, 0) for x, y in ((35, 3.5), (35, 1.5), (20, 2), (-10, -1.2))]
    drive = scene(10, steady(Kind.TRUCK, 30, 3, 0), *people).drive
    assert hidden(drive.position[0], drive).tolist() == [False, True, False, False, False]


def test_the_command_runs_every_family(data, tmp_path, capsys):
    pytest.importorskip("sumo")
    options = ["--share", "0.01", "--predictors", "constant_velocity", "--jobs", "1", "--output", str(tmp_path)]
    assert main(["simulate", "--data", str(data), *options]) == 0
    assert "Simulated: 8 scenes" in (tmp_path / "results.md").read_text()
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 9
    assert main(["simulate", "--data", str(tmp_path / "none"), *options]) == 1
    assert "--families" in capsys.readouterr().err
