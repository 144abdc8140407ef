import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from roadcast_core.codecs.types import THIRD_PARTY, definition, typestore

PUBLISHED = {
    "vision_msgs/Detection3DArray": "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
    "vision_msgs/Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "radar_msgs/RadarTracks": "3bd7d07e46d13682e4d9fa9fdb2c5f4ed9b1c4ebb08a34b31dbfc2c3ff601889",
    "radar_msgs/RadarScan": "9d270e9c9d9e2509e93e7c688fd8a813d75e43a6a37ef982e63e24e80e535cdc",
    "can_msgs/Frame": "0cdc7d15657573ee6ff151e5cc1943888301e370d957e2c077a154f4755fd976",
    "tf2_msgs/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "autoware_perception_msgs/TrackedObjects": "3559bd4e62ce8a4d96e32720c02bbe656cc090bb2b3f3f91f52a7c3ab095417a",
    "autoware_perception_msgs/PredictedObjects": "b63151309c3323bb6e3f09c54b3358aa53a8e66937a1cde15c5d5ede1ef80a08",
    "autoware_vehicle_msgs/VelocityReport": "9052adda949c32f4a98500abc1fb5bd23f2560e321eebdfbb25318d6108d4ce4",
    # Computed from the files of autoware_msgs 1.12.0.
    "autoware_perception_msgs/TrafficLightGroupArray": (
        "6f6bf892681a43836041dabdac5e95dc3125f1f785d7455c77d09a8b4645fc90"
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_carried_definition_has_the_published_hash(name):
    assert typestore().hash_rihs01(name.replace("/", "/msg/")) == f"RIHS01_{PUBLISHED[name]}"


def test_every_carried_definition_is_covered_by_a_hash():
    covered = " ".join(f"{name}\n{definition(name.replace('/', '/msg/'))}" for name in PUBLISHED)
    carried = [f"{path.parts[-3]}/{path.stem}\n" for path in THIRD_PARTY.glob("*/msg/*.msg")]
    assert carried
    assert [name for name in carried if name not in covered] == []


def test_embedded_definition_stands_alone():
    name = "roadcast/msg/Forecast"
    reader = get_typestore(Stores.EMPTY)
    reader.register(get_types_from_msg(definition(name), name))
    assert reader.hash_rihs01(name) == typestore().hash_rihs01(name)
