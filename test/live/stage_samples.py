"""Scenes and answers full of random numbers, for the codecs."""

from dataclasses import is_dataclass

import numpy as np

from roadcast_core.codecs.stages import CUT_INS, RISKS, SCENE, TRAJECTORIES
from roadcast_core.predictions import CutIns, Level, Paths, PedestrianRisks, Risks, SceneRisk, Trajectories
from roadcast_core.road import STATIONS, Road
from roadcast_core.scene import Ego, RoadUsers, Scene, Status


def random_stages(seed, count):
    """A scene of `count` road users, and the content for each codec."""
    rng = np.random.default_rng(seed)

    def doubles(*shape):
        return rng.normal(size=shape)

    def singles(*shape):
        return doubles(*shape).astype(np.float32)

    def floats(*shape):
        return singles(count, *shape)

    def small(*shape, dtype=np.uint8):
        return rng.integers(0, 2 if dtype is bool else 100, (count, *shape)).astype(dtype)

    ids = rng.integers(0, 2**32, count, np.uint32)
    quality = floats(), floats(), floats(), floats(), floats(3), floats(2), floats(2), small()
    users = RoadUsers(
        ids, small(16), small(), small(), *quality, floats(48, 2), floats(48, 2), floats(48, 2), floats(48)
    )
    past = singles(48, 3), singles(48), singles(48), singles(48, 2)
    ego = Ego(*past, *doubles(4).tolist(), singles(11, 2), singles(11, 2), bool(seed % 2))
    road = Road(rng.normal(), doubles(len(STATIONS)), doubles(4), doubles(4) > 0)
    stamp, epoch = (int(rng.integers(2**bits)) for bits in (60, 63))
    signals = rng.integers(-(2**62), 2**62, seed % 4)
    scene = Scene(stamp, epoch, Status(seed % 3), ego, road, users, bool(seed % 5), doubles(4), signals)
    paths = Paths(floats(6), floats(6, 11, 2), floats(6, 11, 3), small(dtype=np.int8) - 1)
    scene_risk = SceneRisk(Level(seed % 3), singles(3), ids[: seed % 7])
    return scene, {
        SCENE: scene,
        CUT_INS: CutIns(small(dtype=bool), floats(4), small(dtype=bool), floats()),
        TRAJECTORIES: Trajectories(small(), paths),
        RISKS: Risks(scene_risk, PedestrianRisks(small(dtype=bool), small(), floats())),
    }


def assert_same(got, wanted):
    assert type(got) is type(wanted)
    if is_dataclass(wanted):
        for name in wanted.__dataclass_fields__:
            assert_same(getattr(got, name), getattr(wanted, name))
    else:
        np.testing.assert_array_equal(got, wanted, strict=True)
