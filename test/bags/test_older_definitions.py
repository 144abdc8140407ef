import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from drive_logs.bags.reader import open_bag
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Undecodable
from roadcast_core.parameters.loading import load_parameters
from roadcast_core.scene import Kind
from roadcast_runtime.bag_inputs import BagInputs

# vision_msgs as Noetic has it.
NOETIC = {
    "vision_msgs/msg/ObjectHypothesisWithPose": "int64 id;float64 score;geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/BoundingBox2D": "geometry_msgs/Pose2D center;float64 size_x;float64 size_y",
    "vision_msgs/msg/Detection2D": (
        "Header header;ObjectHypothesisWithPose[] results;BoundingBox2D bbox;sensor_msgs/Image source_img"
    ),
    "vision_msgs/msg/Detection2DArray": "Header header;Detection2D[] detections",
    "tf/msg/tfMessage": "geometry_msgs/TransformStamped[] transforms",
    "can_msgs/msg/Frame": "Header header;uint32 address",
}
STORE = get_typestore(Stores.ROS1_NOETIC)
for name, text in NOETIC.items():
    STORE.register(get_types_from_msg(text.replace(";", "\n"), name))


def make(name, *values):
    return STORE.types[name.replace("/", "/msg/")](*values)


HEADER = make("std_msgs/Header", 7, make("builtin_interfaces/Time", 100, 5), "/camera")
SHIFT, TURN = make("geometry_msgs/Vector3", 1, 2, 3), make("geometry_msgs/Quaternion", 0, 0, 0, 1)


def measurements(path, messages, *settings, keep=None):
    with Writer(path) as writer:
        for topic, value in messages.items():
            connection = writer.add_connection(topic, value.__msgtype__, typestore=STORE)
            writer.write(connection, 10**11, STORE.serialize_ros1(value, value.__msgtype__)[:keep])
    with open_bag(path) as bag:
        return [arrival.measurement for arrival in BagInputs(bag, load_parameters(None, settings)).arrivals()]


def camera_messages():
    pose = make("geometry_msgs/PoseWithCovariance", make("geometry_msgs/Pose", SHIFT, TURN), np.zeros(36))
    box = make("vision_msgs/BoundingBox2D", make("geometry_msgs/Pose2D", 300, 200, 0), 40, 30)
    image = make("sensor_msgs/Image", HEADER, 1, 3, "mono8", 0, 3, np.zeros(3, np.uint8))
    results = [make("vision_msgs/ObjectHypothesisWithPose", 2, 0.8, pose)]
    matrices = np.zeros(5), np.eye(3).ravel(), np.eye(3).ravel(), 700 * np.eye(3, 4).ravel()
    region = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    mounting = make("geometry_msgs/TransformStamped", HEADER, "/optical", make("geometry_msgs/Transform", SHIFT, TURN))
    return {
        "yolo": make(
            "vision_msgs/Detection2DArray", HEADER, [make("vision_msgs/Detection2D", HEADER, results, box, image)]
        ),
        "/cam/info": make("sensor_msgs/CameraInfo", HEADER, 400, 600, "plumb_bob", *matrices, 0, 0, region),
        "/tf_static": make("tf/tfMessage", [mounting]),
    }


def test_ros_1_detections_calibration_and_transforms(tmp_path):
    boxes, info, mountings = measurements(tmp_path / "old.bag", camera_messages(), "camera_2d.class_map=coco")
    assert (boxes.stamp, boxes.frame) == (100 * 10**9 + 5, "camera")
    assert (boxes.kind.tolist(), boxes.centre.tolist(), boxes.size.tolist()) == ([Kind.CAR], [[300, 200]], [[40, 30]])
    assert info.projection[0, 0] == 700
    assert (mountings.poses[0].child, mountings.poses[0].translation.tolist()) == ("optical", [1, 2, 3])


def test_message_that_cannot_be_converted_is_undecodable(tmp_path):
    found = measurements(tmp_path / "old.bag", camera_messages(), keep=30)
    assert [type(one) for one in found] == [Undecodable] * 3


def test_definition_without_a_needed_field_is_named(tmp_path):
    with pytest.raises(RoadcastError, match=r"/can/frames has a version of can_msgs.* has no field id"):
        measurements(tmp_path / "old.bag", {"/can/frames": make("can_msgs/Frame", HEADER, 1)}, "can.dbc=any.dbc")
