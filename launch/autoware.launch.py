"""Runs roadcast in the place of Autoware's map_based_prediction. It also takes roadcast.launch.py's arguments."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

from launch import LaunchDescription

ARGUMENTS = {
    "tracked_objects": ("/perception/object_recognition/tracking/objects", "The tracker's TrackedObjects."),
    "odometry": ("/localization/kinematic_state", "The ego's pose in map, and its twist."),
    "signals": ("/perception/traffic_light_recognition/traffic_signals", "The traffic lights' states."),
    "predicted_objects": ("/perception/object_recognition/objects", "Where the planner reads PredictedObjects."),
}
INPUTS = ("tracked_objects", "odometry", "signals")


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, (value, text) in ARGUMENTS.items()
    ]
    settings = [part for name in INPUTS for part in (f"{name}.topic=", LaunchConfiguration(name), " ")]
    nodes = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(Path(__file__).with_name("roadcast.launch.py"))),
        launch_arguments={"set": [*settings, LaunchConfiguration("set", default="")]}.items(),
    )
    return LaunchDescription([*declared, nodes])
