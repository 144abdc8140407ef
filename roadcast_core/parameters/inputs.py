"""Parameters of the vehicle and its sensors."""

from typing import Literal

from pydantic import field_validator

from roadcast_core.parameters.fields import Group, file, number, setting


class EgoParameters(Group):
    front: float = number(3.6, "m", 0, 20, "From base_link to the front bumper.")
    rear: float = number(1.0, "m", 0, 20, "From base_link to the rear bumper.")
    width: float = number(1.8, "m", 0.3, 4, "Width of the vehicle.")
    wheelbase: float = number(2.7, "m", 0.3, 15, "Turns a steering angle into a yaw rate.")
    steering_ratio: float = number(15.0, "", 1, 40, "Steering-wheel angle per road-wheel angle.")
    speed_scale: float = number(1.0, "", 0.1, 10, "Multiplies the measured speed.")
    yaw_rate_scale: float = number(1.0, "", -100, 100, "Multiplies the measured yaw rate; -1 flips it.")


class Input(Group):
    topic: str = setting("", "Topic name; empty turns the input off.")
    type: str = setting("", "Message type, where the input takes several; empty takes the publisher's.")
    time_source: Literal["header", "receive"] = setting("header", "Which time a measurement gets.")
    time_offset: float = number(0.0, "s", -5e9, 5e9, "Added to that time.")


class MountedInput(Input):
    mounting: tuple[float, ...] = setting(
        (), "x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static."
    )

    @field_validator("mounting")
    @classmethod
    def _whole_pose(cls, mounting: tuple[float, ...]) -> tuple[float, ...]:
        if len(mounting) not in (0, 6):
            raise ValueError("needs six numbers: x, y, z, roll, pitch, yaw")
        return mounting


class RadarParameters(MountedInput):
    velocities: Literal["relative", "over_ground"] = setting(
        "relative", "What the radar's speeds are measured against."
    )
    doppler_sign: Literal["away", "towards"] = setting("away", "Which motion has a positive Doppler speed in a scan.")
    doppler_field: str = setting("", "The PointCloud2 field with the Doppler speed; empty tries the usual names.")
    range_noise: float = number(0.25, "m", 0.001, 10, "One sigma along the radar's axis, where a message gives none.")
    angle_noise: float = number(0.008, "rad", 0, 0.5, "One sigma across it.")
    speed_noise: float = number(0.25, "m/s", 0.001, 10, "One sigma of the radial speed.")


class CameraParameters(MountedInput):
    info_topic: str = setting("", "CameraInfo topic, which 2D boxes need.")
    class_map: tuple[str, ...] = setting(
        (), "Entries LABEL=CLASS, or `coco` (numbers from 0) or `coco91` (from 1). COCO's names always work."
    )
    min_score: float = number(0.3, "", 0, 1, "Detections that score lower are ignored.")
    range_noise: float = number(0.02, "", 0, 0.5, "One sigma of depth as a share of range, where a message gives none.")
    angle_noise: float = number(0.003, "rad", 0, 0.5, "One sigma across the line of sight.")


class LaneParameters(MountedInput):
    default_width: float = number(3.5, "m", 2, 6, "Lane width where the camera gives none.")
    min_confidence: float = number(0.3, "", 0, 1, "Lines with less confidence are ignored.")


class CanParameters(Input):
    dbc: str = file("DBC file; needed to read ego motion from CAN.")
    speed: str = setting("", "MESSAGE.SIGNAL of the speed.")
    yaw_rate: str = setting("", "MESSAGE.SIGNAL of the yaw rate.")
    steering_angle: str = setting("", "MESSAGE.SIGNAL of the steering-wheel angle, used where there is no yaw rate.")
    gear: str = setting("", "MESSAGE.SIGNAL of the gear, which signs an unsigned speed.")
    reverse_gear: str = setting("R", "The gear signal's value in reverse: a number, or its name in the DBC.")


class CanRadarParameters(RadarParameters):
    dbc: str = file("DBC file of a radar that reports one object per CAN message.")
    messages: str = setting("", "Names of the object messages, with wildcards, such as TRACK_A_*.")
    x: str = setting("", "Signal of the distance ahead.")
    y: str = setting("", "Signal of the distance to the left; a leading minus flips it.")
    vx: str = setting("", "Signal of the speed along x.")
    vy: str = setting("", "Signal of the speed along y, if there is one.")
    valid: str = setting("", "Signal that is non-zero while the slot holds an object, if there is one.")
