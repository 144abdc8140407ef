"""Every parameter of every stage. Nodes, replay, the YAML file and the docs table all come from these classes."""

from roadcast_core.parameters.cut_in import CutInParameters
from roadcast_core.parameters.fields import Group, number, setting
from roadcast_core.parameters.inputs import (
    CameraParameters,
    CanParameters,
    CanRadarParameters,
    EgoParameters,
    Input,
    LaneParameters,
    MountedInput,
    RadarParameters,
)
from roadcast_core.parameters.live import LiveParameters
from roadcast_core.parameters.outputs import OutputParameters
from roadcast_core.parameters.pedestrians import PedestrianParameters
from roadcast_core.parameters.risk import PedestrianRiskParameters, SceneRiskParameters
from roadcast_core.parameters.vehicles import MapParameters, VehicleParameters


class Parameters(Group):
    max_objects: int = number(512, "", 1, 4096, "Past this many road users the nearest are published, as DEGRADED.")
    max_learned: int = number(256, "", 0, 4096, "This many, by priority and distance, get the learned models.")
    frame_wait: float = number(0.01, "s", 0, 10, "How long a frame waits for sensors that are due, after ego motion.")
    execution_providers: tuple[str, ...] = setting(("CPUExecutionProvider",), "ONNX Runtime's providers, in order.")

    ego: EgoParameters = EgoParameters()
    twist: Input = Input(topic="/vehicle/twist")
    can: CanParameters = CanParameters(topic="/can/frames")
    imu: MountedInput = MountedInput(topic="/imu/data")
    odometry: Input = Input(topic="/localization/odometry")
    radar: RadarParameters = RadarParameters(topic="/radar/tracks")
    can_radar: CanRadarParameters = CanRadarParameters(topic="/can/radar_frames")
    camera: CameraParameters = CameraParameters(topic="/camera/detections")
    camera_2d: CameraParameters = CameraParameters(topic="/camera/detections_2d", info_topic="/camera/camera_info")
    extra_radars: dict[str, RadarParameters] = setting({}, "More radars by name, each with the parameters of `radar`.")
    extra_cameras: dict[str, CameraParameters] = setting({}, "More cameras by name, each with those of `camera`.")
    tracked_objects: MountedInput = MountedInput(topic="/tracked_objects")
    lanes: LaneParameters = LaneParameters(topic="/camera/lanes")
    plan: Input = Input(topic="/planning/path")
    signals: Input = Input(topic="/traffic_signals")
    tf_static: Input = Input(topic="/tf_static")

    map: MapParameters = MapParameters()
    cut_in: CutInParameters = CutInParameters()
    vehicles: VehicleParameters = VehicleParameters()
    pedestrians: PedestrianParameters = PedestrianParameters()
    scene_risk: SceneRiskParameters = SceneRiskParameters()
    pedestrian_risk: PedestrianRiskParameters = PedestrianRiskParameters()
    output: OutputParameters = OutputParameters()
    live: LiveParameters = LiveParameters()

    @property
    def inputs(self) -> dict[str, Input]:
        """The inputs that are turned on, by parameter prefix. A camera's CameraInfo arrives under its camera's name."""
        inputs = {name: group for name, group in self if isinstance(group, Input)}
        inputs |= {f"extra_radars.{name}": radar for name, radar in self.extra_radars.items()}
        inputs |= {f"extra_cameras.{name}": camera for name, camera in self.extra_cameras.items()}
        unreadable = {name for name, bus in (("can", self.can), ("can_radar", self.can_radar)) if not bus.dbc}
        return {name: group for name, group in inputs.items() if group.topic and name not in unreadable}
