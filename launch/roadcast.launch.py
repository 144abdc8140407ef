"""Starts the five nodes and respawns any that dies. With `bag`, it plays that bag into them and then stops."""

import shlex
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch_ros.actions import Node

from launch import LaunchDescription

STAGES = ("fusion", "cut_in", "trajectories", "risk", "forecast")
CANNOT_START = 2  # a node's exit code for a bad parameter or file, which no respawn can mend
RESPAWN_DELAY = 0.2  # s
ARGUMENTS = {
    "config": ("", "Parameter file; empty uses the defaults."),
    "namespace": ("", "Prefix of the nodes and of what they publish."),
    "use_sim_time": ("false", "Take arrival times from /clock."),
    "bag": ("", "A bag to play once the nodes are ready."),
    "predicted_objects": ("roadcast/predicted_objects", "Topic for Autoware's PredictedObjects."),
    "set": ("", "NAME=VALUE settings, separated by spaces, which override the file."),
}


def stop_if_hopeless(event, _context):
    if event.returncode == CANNOT_START:
        # launch reports a failure only for an exception; a Shutdown action would exit with 0.
        raise RuntimeError(f"{event.process_name} cannot start, for the reason above")


def programs(context):
    given = context.launch_configurations
    options = ["--config", str(Path(given["config"]).expanduser())] if given["config"] else []
    options += [f"--set={setting}" for setting in shlex.split(given["set"])]
    sim_time = IfCondition(given["use_sim_time"]).evaluate(context)
    actions = [
        Node(
            package="roadcast",
            executable=stage,
            namespace=given["namespace"] or None,
            arguments=options,
            parameters=[{"use_sim_time": sim_time}],
            remappings=[("roadcast/predicted_objects", given["predicted_objects"])],
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
            on_exit=stop_if_hopeless,
        )
        for stage in STAGES
    ]
    if given["bag"]:
        play = ["play", str(Path(given["bag"]).expanduser()), *options, *(["--clock"] if sim_time else [])]
        actions.append(
            Node(
                package="roadcast",
                executable="roadcast",
                namespace=given["namespace"] or None,
                arguments=play,
                output="screen",
                on_exit=stop_after_bag,
            )
        )
    return actions


def stop_after_bag(event, context):
    if event.returncode and not context.is_shutdown:
        raise RuntimeError("the bag cannot be played, for the reason above")
    return Shutdown(reason="the bag has ended")


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, (value, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=programs)])
