import pytest

from roadcast_core.codecs.inputs import type_names as t
from roadcast_core.parameters.loading import load_parameters
from roadcast_runtime.topic_choice import choose_topics


def choice(types, *settings):
    return choose_topics(types, load_parameters(None, settings))


@pytest.mark.parametrize(
    ("types", "settings", "guesses"),
    [
        ({"/r": t.RADAR_TRACKS, "/v": t.VELOCITY_REPORT}, [], {"twist.topic": "/v", "radar.topic": "/r"}),
        ({"/radar/tracks": t.RADAR_TRACKS, "/rear": t.RADAR_TRACKS}, [], {}),
        ({"/history": t.PATH, "/lidar": t.POINT_CLOUD, "/tf": t.TRANSFORMS, "/cmd_vel": t.TWIST}, [], {}),
        ({"/odom": t.ODOMETRY}, [], {"odometry.topic": "/odom"}),
        ({"/info": t.CAMERA_INFO}, [], {}),
        ({"/i": t.CAMERA_INFO, "/d": t.DETECTIONS_2D}, [], {"camera_2d.topic": "/d", "camera_2d.info_topic": "/i"}),
        ({"/l": t.RADAR_TRACKS, "/f": t.RADAR_SCAN}, ["extra_radars.left.topic=/l"], {"radar.topic": "/f"}),
        ({"/r": t.RADAR_TRACKS}, ["radar.topic="], {}),
        ({"/bus": t.CAN_FRAME}, [], {}),
        ({"/bus": t.CAN_FRAME, "/gps": t.TWIST}, ["can.dbc=a", "can.speed=A.B"], {"can.topic": "/bus"}),
    ],
)
def test_guesses(types, settings, guesses):
    found = choice(types, *settings)
    assert (found.guesses, found.warnings) == (guesses, [])
    assert found.parameters == load_parameters(None, [*settings, *(f"{k}={v}" for k, v in guesses.items())])


@pytest.mark.parametrize(
    ("types", "settings", "warning"),
    [
        ({"/a": t.RADAR_TRACKS, "/b": t.RADAR_TRACKS}, [], "/a and /b each fit radar.topic, so none is used"),
        ({"/a": t.RADAR_TRACKS}, ["radar.topic=/front"], "The bag has no messages on /front (radar.topic)"),
        ({"/vehicle/twist": "geometry_msgs/msg/Twist"}, [], "/vehicle/twist is a geometry_msgs/msg/Twist, but"),
    ],
)
def test_what_is_not_used_is_said(types, settings, warning):
    found = choice(types, *settings)
    assert not found.routes and warning in found.warnings[0]
