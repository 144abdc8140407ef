import pytest
from hypothesis import given
from hypothesis import strategies as st
from live.stage_samples import assert_same, random_stages

from drive_logs.scripted import crowd
from drive_logs.sensors import NOISY, sense
from roadcast_core.codecs.stages import CUT_INS, SCENE, TRAJECTORIES, Frame
from roadcast_core.codecs.types import OWN_DEFINITIONS, deserialize, serialize, typestore
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Status
from roadcast_runtime.pipeline import Pipeline
from scene_fusion.fusion import track

# A changed hash breaks built subscribers and recorded bags. New data gets a new message and topic.
HASHES = {
    "CutInIntent": "356b4d38f6b76684853c0de1de04991a876b5a85b051be58ff9974fe9c9a3d30",
    "CutIns": "3051ee767d53dd8d6db39fd8fada2bbcb0f4052140146038547ab07b78bf5bf6",
    "EgoLane": "7cc218b63162fa81bc562f6396615b91b582ed447dbdccc8286e243c858a8d8d",
    "EgoMotion": "bd5909d4897a3730552b8b420125b7e70d6ab1e3032bd5539c91f8d0de96d780",
    "Forecast": "0377ff06424f24b3f9210a43b1dc3c202d78aa81a018c84cad5ccd086751598f",
    "LaneLine": "441db53f16f856b90e5e443c0101eadc80213d50b287dbbf53b6ef10670853f4",
    "LaneLines": "9273459e5500b9620e4bf11a202b47aa8892c90af98e4efd59aba543290c853e",
    "ObjectForecast": "8a744307f05e74decfc42d8e2e19e24db80165bd355194250ee0667ea6c65808",
    "PedestrianRisk": "dfe37cffa74a2367a97a2e7c75100abf6e3b4fd7eb1c69a3a0c560a46ed7bf60",
    "Risks": "f610c6a11d15048d27dd737fbbfba500b864a5621762d0d560fd5eecb65e9faf",
    "Scene": "3e9c9eefe3ee3cdf68f2b5bfa7b62efd95b8c9a66b9e1abee9535b3a5faff0c9",
    "SceneRisk": "e2f3443796f162b751fbfd1a3f1cd0a446f2dce92afddff2f1cd80a09e4e879f",
    "Trajectories": "d09cb0a339e1df9a59248e8abfb2c333765a15b9fde49088666f450c571ca7e6",
    "Trajectory": "bed279e030006c661aefba00dd829d115f1add26a9f05efda18c8130b680aa3f",
}


def test_our_messages_keep_their_hashes():
    names = sorted(path.stem for path in OWN_DEFINITIONS.glob("*.msg"))
    assert {name: typestore().hash_rihs01(f"roadcast/msg/{name}").removeprefix("RIHS01_") for name in names} == HASHES


@given(st.integers(0, 10**6), st.integers(0, 9))
def test_each_stage_message_comes_back_as_it_went(seed, count):
    scene, contents = random_stages(seed, count)
    for codec, content in contents.items():
        data = codec.encode(scene, content)
        message = codec.decode(data)
        assert (message.frame, message.status) == (Frame(scene.epoch, scene.stamp), scene.status)
        assert_same(message.content, content)
        independent = deserialize(data, codec.type)
        assert list(independent.id) == list(scene.users.id)
        assert serialize(independent) == data


def test_a_stage_can_worsen_the_scenes_status_but_not_better_it():
    for seed, given_status, wanted in ((0, Status.DEGRADED, Status.DEGRADED), (2, Status.OK, Status.STALE)):
        scene, contents = random_stages(seed, 1)
        assert CUT_INS.decode(CUT_INS.encode(scene, contents[CUT_INS], given_status)).status == wanted


@given(st.floats(0, 0.999))
def test_a_message_cut_short_is_refused(share):
    scene, _ = random_stages(1, 3)
    data = SCENE.encode(scene, scene)
    with pytest.raises(RoadcastError, match="roadcast/msg/Scene message is damaged"):
        SCENE.decode(data[: int(share * len(data))])


def test_columns_of_different_lengths_are_refused():
    (scene, _), (_, other) = random_stages(1, 3), random_stages(1, 2)
    with pytest.raises(RoadcastError, match="damaged"):
        CUT_INS.decode(CUT_INS.encode(scene, other[CUT_INS]))


def test_a_real_scene_and_its_answers_lose_nothing_on_the_way():
    pipeline = Pipeline(Parameters())
    *_, scene = track(sense(crowd(8, 1.0), NOISY))
    cut_ins, trajectories = pipeline.cut_in.step(scene), pipeline.trajectories.step(scene)
    for codec, content in ((SCENE, scene), (CUT_INS, cut_ins), (TRAJECTORIES, trajectories)):
        assert_same(codec.decode(codec.encode(scene, content)).content, content)
