"""What we write as CDR ourselves means to rclpy what it means to us."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from live.stage_samples import assert_same, random_stages
from rclpy.serialization import deserialize_message, serialize_message

from drive_logs.scripted import crowd
from drive_logs.sensors import SensorSetup, sense
from roadcast_core.codecs.forecast import decode_forecast
from roadcast_core.codecs.types import deserialize, serialize
from roadcast_core.parameters import Parameters
from roadcast_runtime.live.topics import message_class
from roadcast_runtime.outputs import FORECAST, OUTPUTS
from roadcast_runtime.pipeline import Pipeline


def through_rclpy(data, type_name):
    """rclpy's own bytes for what it reads in ours."""
    theirs = serialize_message(deserialize_message(data, message_class(type_name)))
    # Fast CDR leaves padding as it found it, so rosbags writes that as zeros for the comparison.
    assert len(theirs) >= len(data)
    assert serialize(deserialize(theirs, type_name)) == data
    return theirs


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(0, 5))
def test_stage_messages(seed, count):
    scene, contents = random_stages(seed, count)
    for codec, content in contents.items():
        assert_same(codec.decode(through_rclpy(codec.encode(scene, content), codec.type)).content, content)


@pytest.mark.parametrize("count", [0, 1, 9])
def test_the_planners_outputs(count):
    *_, forecast = Pipeline(Parameters()).run(sense(crowd(count, 1.0), SensorSetup(noise=1, localised=True)))
    assert len(forecast.scene.users) == count
    theirs = {output: through_rclpy(output.encode(forecast), output.type) for output in OUTPUTS}
    assert_same(decode_forecast(theirs[FORECAST]), decode_forecast(FORECAST.encode(forecast)))


def test_an_unfilled_forecast_is_stale():
    forecast = message_class(FORECAST.type)
    assert forecast().status == forecast.STALE
