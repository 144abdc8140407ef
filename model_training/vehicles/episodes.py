"""The drives that the vehicle models learn from and are judged on, each with the sensors that watch it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drive_logs.datasets import commonroad, ngsim, taf_bw
from drive_logs.drive import Drive
from drive_logs.passages import escorted
from drive_logs.sensors import CLEAN, SensorSetup
from drive_logs.sumo import scenarios
from drive_logs.traffic import Traffic
from model_training.vehicles.braking import braking_drive
from roadcast_core.arrays import Ints, Mask
from trajectory_prediction.maps.lane_map import LaneMap

SINGLE_VEHICLES = "US-101, single vehicles"
FULL_TRAFFIC = "US-101, full traffic"
URBAN = "Lankershim and Peachtree"
MOTORWAYS = "SUMO motorways"
JUNCTIONS = "SUMO junctions"
SCRIPTED = "Scripted braking"
UNSEEN_JUNCTION = "TAF junction"

UNSCORED = -1
AFTER_A_CHANGE = 7.0  # s for which a vehicle is still watched from the same lane
SECOND_LOOK = 0.3  # the share of passages that are watched again with poorer sensors
HELD_OUT_IDS = 298  # US-101 vehicles up to this id make up two whole scenes, which are held out as well
SIMULATIONS, HELD_OUT_SIMULATIONS = 15, 3  # of each kind
ALL_ROUND = SensorSetup(localised=True, lanes=False, view=(-90.0, 90.0, 90.0))
FAR_SIGHTED = SensorSetup(view=(-150.0, 150.0, 30.0))
BYSTANDER = 25.0  # m from the middle of the traffic


@dataclass(frozen=True, eq=False)
class Episode:
    drive: Drive
    vehicle: Ints  # for each road user of the drive: an id that is unique in its source, or UNSCORED
    held_out: Mask
    setup: SensorSetup
    lane_map: LaneMap | None = None
    every: int = 7  # frames between samples; odd, so that they fall on every phase of a 10 Hz sensor


def _is_held_out(vehicles: Ints, up_to: int = 0) -> Mask:
    return np.array([v <= up_to or ngsim.fold_of(v) == ngsim.HELD_OUT_FOLD for v in vehicles.tolist()], bool)


def _poorer(episode: Episode, rng: np.random.Generator) -> Episode:
    """The same with noise and misses, at times with a sensor less, and half the time at 25 Hz."""
    lacks = rng.choice(["", "radar", "camera", "lanes"], p=[0.55, 0.2, 0.1, 0.15])
    setup = replace(
        episode.setup,
        radar=lacks != "radar",
        camera=lacks != "camera",
        lanes=episode.setup.lanes and lacks != "lanes",
        noise=rng.uniform(0.3, 1.3),
        misses=rng.uniform(0, 0.1),
        lane_noise=rng.uniform(0, 1),
    )
    return replace(episode, setup=setup, drive=episode.drive.resampled(25) if rng.random() < 0.5 else episode.drive)


def single_vehicles(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    for passage in ngsim.read_passages(data):
        own = np.random.default_rng([passage.vehicle, int(rng.integers(2**31))])
        held_out = bool(_is_held_out(np.array([passage.vehicle]), HELD_OUT_IDS)[0])
        if held_out_only and not held_out:
            continue
        for look in range(1 + (own.random() < SECOND_LOOK)):
            for drive in escorted(passage, own, after=AFTER_A_CHANGE):
                vehicle = np.where(np.arange(len(drive.kind)) == 0, passage.vehicle, UNSCORED)
                episode = Episode(drive, vehicle, np.full(len(vehicle), held_out), CLEAN)
                yield _poorer(episode, own) if look else episode


def full_traffic(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    """Each scene from four of its vehicles, and once more with poorer sensors and once with its map."""
    for traffic in commonroad.freeway_scenes(data):
        for look, (drive, vehicle) in enumerate(_rides(traffic, 6, rng)):
            episode = Episode(drive, vehicle, _is_held_out(vehicle, HELD_OUT_IDS), CLEAN)
            yield _poorer(episode, rng) if look == 4 else _mapped(episode, traffic) if look == 5 else episode


def urban(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    """Peachtree is held out whole, and a fifth of Lankershim's vehicles."""
    for traffic in commonroad.urban_scenes(data):
        site = 100_000 * ("Peach" in traffic.name)
        looks = [_watched(traffic, rng), _watched(traffic, rng), *_rides(traffic, 1, rng)]
        for look, (drive, vehicle) in enumerate(looks):
            episode = Episode(drive, vehicle + site, _is_held_out(vehicle) | bool(site), ALL_ROUND)
            episode = _poorer(episode, rng) if look == 1 else episode
            yield _mapped(episode, traffic) if look < 2 else episode


def simulated_motorways(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    for seed in range(HELD_OUT_SIMULATIONS if held_out_only else SIMULATIONS):
        own = np.random.default_rng([seed, int(rng.integers(2**31))])
        traffic = _roughened(scenarios.motorway(seed, 45), own, 0.2)
        for look, (drive, vehicle) in enumerate(_rides(traffic, 3, own)):
            episode = _simulated(drive, vehicle, seed, CLEAN, own)
            yield _mapped(episode, traffic) if look == 2 else episode


def simulated_junctions(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    for seed in range(HELD_OUT_SIMULATIONS if held_out_only else SIMULATIONS):
        own = np.random.default_rng([seed, int(rng.integers(2**31))])
        for number, shape in enumerate(scenarios.SHAPES):
            traffic = _roughened(scenarios.junction(shape, seed, 45), own, own.uniform(0.1, 0.6))
            drive, vehicle = _watched(traffic, own)
            yield _mapped(_simulated(drive, vehicle + 1000 * number, seed, ALL_ROUND, own), traffic)
            if number == seed % len(scenarios.SHAPES):
                for drive, vehicle in _rides(traffic, 2, own):
                    yield _simulated(drive, vehicle + 1000 * number, seed, ALL_ROUND, own)


def scripted_braking(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    for seed in range(3 * (HELD_OUT_SIMULATIONS if held_out_only else SIMULATIONS)):
        own = np.random.default_rng([seed, int(rng.integers(2**31))])
        drive = braking_drive(own)
        episode = _simulated(drive, np.arange(len(drive.kind)) + 100 * (seed % 3), seed // 3, FAR_SIGHTED, own)
        yield replace(episode, every=5)


def unseen_junction(data: Path, rng: np.random.Generator, held_out_only: bool) -> Iterator[Episode]:
    """Its terms forbid training a shipped model on it."""
    for day, traffic in enumerate(taf_bw.recordings(data)):
        drive, vehicle = _watched(traffic, rng)
        yield _mapped(Episode(drive, vehicle + 100_000 * day, np.ones(len(vehicle), bool), ALL_ROUND), traffic)


def _simulated(drive: Drive, vehicle: Ints, seed: int, setup: SensorSetup, rng: np.random.Generator) -> Episode:
    episode = Episode(
        drive, vehicle + 10_000 * seed, np.full(len(vehicle), seed < HELD_OUT_SIMULATIONS), setup, every=19
    )
    return _poorer(episode, rng) if rng.random() < 0.4 else episode


def _mapped(episode: Episode, traffic: Traffic) -> Episode:
    return replace(episode, setup=replace(episode.setup, localised=True), lane_map=LaneMap(traffic.lanelets))


def _rides(traffic: Traffic, count: int, rng: np.random.Generator) -> list[tuple[Drive, Ints]]:
    """From vehicles that stay long."""
    stay = traffic.present.sum(0) * rng.uniform(0.8, 1, len(traffic.vehicle))
    return [traffic.ridden(column) for column in np.argsort(-stay)[:count].tolist()]


def _watched(traffic: Traffic, rng: np.random.Generator) -> tuple[Drive, Ints]:
    """From beside the road, facing away, so that the ego's own lanes cover no traffic."""
    angles = rng.uniform(0, 2 * np.pi) + np.arange(16) * np.pi / 8
    places = np.nanmedian(traffic.position, axis=(0, 1)) + BYSTANDER * np.column_stack([np.cos(angles), np.sin(angles)])
    lanes = np.concatenate([lanelet.centre[:, :2] for lanelet in traffic.lanelets])
    best = np.linalg.norm(places[:, None] - lanes, axis=-1).min(1).argmax()
    return traffic.watched(np.append(places[best], angles[best]))


def _roughened(traffic: Traffic, rng: np.random.Generator, sigma: float) -> Traffic:
    """Simulated vehicles hold the lane's very centre. Real ones sway about a place of their own, as does the map."""
    shape = (len(traffic.vehicle), 2)
    sway = np.sin(2 * np.pi * (traffic.t[:, None, None] / rng.uniform(8, 30, shape) + rng.random(shape)))
    moving = np.nan_to_num(np.linalg.norm(np.gradient(traffic.position, axis=0), axis=-1, keepdims=True)) > 0.1
    swayed = np.cumsum(np.gradient(sway, axis=0) * moving, 0)
    return replace(traffic, position=traffic.position + sigma * (rng.normal(size=shape) + 0.6 * swayed))


Source = Callable[[Path, np.random.Generator, bool], Iterator[Episode]]
SOURCES: dict[str, Source] = {
    SINGLE_VEHICLES: single_vehicles,
    FULL_TRAFFIC: full_traffic,
    URBAN: urban,
    MOTORWAYS: simulated_motorways,
    JUNCTIONS: simulated_junctions,
    SCRIPTED: scripted_braking,
}
EVALUATION_SOURCES = SOURCES | {UNSEEN_JUNCTION: unseen_junction}
