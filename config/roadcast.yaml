# Every parameter at its default. Your own file needs only those that you change.
# Written by `python -m roadcast_core.parameters.describe`.
/**:
  ros__parameters:
    # Past this many road users the nearest are published, as DEGRADED. (1 to 4096)
    max_objects: 512
    # This many, by priority and distance, get the learned models. (0 to 4096)
    max_learned: 256
    # How long a frame waits for sensors that are due, after ego motion. (0 to 10 s)
    frame_wait: 0.01
    # ONNX Runtime's providers, in order.
    execution_providers: ["CPUExecutionProvider"]

    # From base_link to the front bumper. (0 to 20 m)
    ego.front: 3.6
    # From base_link to the rear bumper. (0 to 20 m)
    ego.rear: 1.0
    # Width of the vehicle. (0.3 to 4 m)
    ego.width: 1.8
    # Turns a steering angle into a yaw rate. (0.3 to 15 m)
    ego.wheelbase: 2.7
    # Steering-wheel angle per road-wheel angle. (1 to 40)
    ego.steering_ratio: 15.0
    # Multiplies the measured speed. (0.1 to 10)
    ego.speed_scale: 1.0
    # Multiplies the measured yaw rate; -1 flips it. (-100 to 100)
    ego.yaw_rate_scale: 1.0

    # Topic name; empty turns the input off.
    twist.topic: "/vehicle/twist"
    # Message type, where the input takes several; empty takes the publisher's.
    twist.type: ""
    # Which time a measurement gets. (header or receive)
    twist.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    twist.time_offset: 0.0

    # Topic name; empty turns the input off.
    can.topic: "/can/frames"
    # Message type, where the input takes several; empty takes the publisher's.
    can.type: ""
    # Which time a measurement gets. (header or receive)
    can.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    can.time_offset: 0.0
    # DBC file; needed to read ego motion from CAN.
    can.dbc: ""
    # MESSAGE.SIGNAL of the speed.
    can.speed: ""
    # MESSAGE.SIGNAL of the yaw rate.
    can.yaw_rate: ""
    # MESSAGE.SIGNAL of the steering-wheel angle, used where there is no yaw rate.
    can.steering_angle: ""
    # MESSAGE.SIGNAL of the gear, which signs an unsigned speed.
    can.gear: ""
    # The gear signal's value in reverse: a number, or its name in the DBC.
    can.reverse_gear: "R"

    # Topic name; empty turns the input off.
    imu.topic: "/imu/data"
    # Message type, where the input takes several; empty takes the publisher's.
    imu.type: ""
    # Which time a measurement gets. (header or receive)
    imu.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    imu.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # imu.mounting: []

    # Topic name; empty turns the input off.
    odometry.topic: "/localization/odometry"
    # Message type, where the input takes several; empty takes the publisher's.
    odometry.type: ""
    # Which time a measurement gets. (header or receive)
    odometry.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    odometry.time_offset: 0.0

    # Topic name; empty turns the input off.
    radar.topic: "/radar/tracks"
    # Message type, where the input takes several; empty takes the publisher's.
    radar.type: ""
    # Which time a measurement gets. (header or receive)
    radar.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    radar.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # radar.mounting: []
    # What the radar's speeds are measured against. (relative or over_ground)
    radar.velocities: "relative"
    # Which motion has a positive Doppler speed in a scan. (away or towards)
    radar.doppler_sign: "away"
    # The PointCloud2 field with the Doppler speed; empty tries the usual names.
    radar.doppler_field: ""
    # One sigma along the radar's axis, where a message gives none. (0.001 to 10 m)
    radar.range_noise: 0.25
    # One sigma across it. (0 to 0.5 rad)
    radar.angle_noise: 0.008
    # One sigma of the radial speed. (0.001 to 10 m/s)
    radar.speed_noise: 0.25

    # Topic name; empty turns the input off.
    can_radar.topic: "/can/radar_frames"
    # Message type, where the input takes several; empty takes the publisher's.
    can_radar.type: ""
    # Which time a measurement gets. (header or receive)
    can_radar.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    can_radar.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # can_radar.mounting: []
    # What the radar's speeds are measured against. (relative or over_ground)
    can_radar.velocities: "relative"
    # Which motion has a positive Doppler speed in a scan. (away or towards)
    can_radar.doppler_sign: "away"
    # The PointCloud2 field with the Doppler speed; empty tries the usual names.
    can_radar.doppler_field: ""
    # One sigma along the radar's axis, where a message gives none. (0.001 to 10 m)
    can_radar.range_noise: 0.25
    # One sigma across it. (0 to 0.5 rad)
    can_radar.angle_noise: 0.008
    # One sigma of the radial speed. (0.001 to 10 m/s)
    can_radar.speed_noise: 0.25
    # DBC file of a radar that reports one object per CAN message.
    can_radar.dbc: ""
    # Names of the object messages, with wildcards, such as TRACK_A_*.
    can_radar.messages: ""
    # Signal of the distance ahead.
    can_radar.x: ""
    # Signal of the distance to the left; a leading minus flips it.
    can_radar.y: ""
    # Signal of the speed along x.
    can_radar.vx: ""
    # Signal of the speed along y, if there is one.
    can_radar.vy: ""
    # Signal that is non-zero while the slot holds an object, if there is one.
    can_radar.valid: ""

    # Topic name; empty turns the input off.
    camera.topic: "/camera/detections"
    # Message type, where the input takes several; empty takes the publisher's.
    camera.type: ""
    # Which time a measurement gets. (header or receive)
    camera.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    camera.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # camera.mounting: []
    # CameraInfo topic, which 2D boxes need.
    camera.info_topic: ""
    # Entries LABEL=CLASS, or `coco` (numbers from 0) or `coco91` (from 1). COCO's names always work.
    # camera.class_map: []
    # Detections that score lower are ignored. (0 to 1)
    camera.min_score: 0.3
    # One sigma of depth as a share of range, where a message gives none. (0 to 0.5)
    camera.range_noise: 0.02
    # One sigma across the line of sight. (0 to 0.5 rad)
    camera.angle_noise: 0.003

    # Topic name; empty turns the input off.
    camera_2d.topic: "/camera/detections_2d"
    # Message type, where the input takes several; empty takes the publisher's.
    camera_2d.type: ""
    # Which time a measurement gets. (header or receive)
    camera_2d.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    camera_2d.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # camera_2d.mounting: []
    # CameraInfo topic, which 2D boxes need.
    camera_2d.info_topic: "/camera/camera_info"
    # Entries LABEL=CLASS, or `coco` (numbers from 0) or `coco91` (from 1). COCO's names always work.
    # camera_2d.class_map: []
    # Detections that score lower are ignored. (0 to 1)
    camera_2d.min_score: 0.3
    # One sigma of depth as a share of range, where a message gives none. (0 to 0.5)
    camera_2d.range_noise: 0.02
    # One sigma across the line of sight. (0 to 0.5 rad)
    camera_2d.angle_noise: 0.003

    # Topic name; empty turns the input off.
    tracked_objects.topic: "/tracked_objects"
    # Message type, where the input takes several; empty takes the publisher's.
    tracked_objects.type: ""
    # Which time a measurement gets. (header or receive)
    tracked_objects.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    tracked_objects.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # tracked_objects.mounting: []

    # Topic name; empty turns the input off.
    lanes.topic: "/camera/lanes"
    # Message type, where the input takes several; empty takes the publisher's.
    lanes.type: ""
    # Which time a measurement gets. (header or receive)
    lanes.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    lanes.time_offset: 0.0
    # x, y, z (m), roll, pitch, yaw (rad) of the messages' frame in base_link; empty reads /tf_static.
    # lanes.mounting: []
    # Lane width where the camera gives none. (2 to 6 m)
    lanes.default_width: 3.5
    # Lines with less confidence are ignored. (0 to 1)
    lanes.min_confidence: 0.3

    # Topic name; empty turns the input off.
    plan.topic: "/planning/path"
    # Message type, where the input takes several; empty takes the publisher's.
    plan.type: ""
    # Which time a measurement gets. (header or receive)
    plan.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    plan.time_offset: 0.0

    # Topic name; empty turns the input off.
    signals.topic: "/traffic_signals"
    # Message type, where the input takes several; empty takes the publisher's.
    signals.type: ""
    # Which time a measurement gets. (header or receive)
    signals.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    signals.time_offset: 0.0

    # Topic name; empty turns the input off.
    tf_static.topic: "/tf_static"
    # Message type, where the input takes several; empty takes the publisher's.
    tf_static.type: ""
    # Which time a measurement gets. (header or receive)
    tf_static.time_source: "header"
    # Added to that time. (-5e+09 to 5e+09 s)
    tf_static.time_offset: 0.0

    # Lanelet2 map (.osm).
    map.path: ""
    # How the map's nodes get coordinates in `map`: their local_x and local_y tags, or a projection. (local or utm or mgrs or transverse_mercator or mercator)
    map.projection: "local"
    # Latitude and longitude (degrees) of the `map` frame's origin, for utm and the two Mercator projections.
    # map.origin: []

    # False warnings per hour of one neighbour's time; more gives earlier ones. (1 to 200 1/h)
    cut_in.false_alarms_per_hour: 12.0
    # Where the faster lanes are: right in left-hand traffic. (left or right)
    cut_in.overtaking_side: "left"
    # Our Residual BiLSTM, or the paper's on its eight features, which is slower and warns later. (residual_bilstm or paper)
    cut_in.method: "residual_bilstm"
    # ONNX file from `roadcast train`; empty uses the shipped model.
    cut_in.model: ""

    # Lane choice and speed model from `roadcast train vehicles`; empty uses the shipped one.
    vehicles.model: ""
    # Junction exit model from the same command; empty uses the shipped one.
    vehicles.exit_model: ""
    # Several learned speed profiles for each route, or Apollo's cheapest steady acceleration. (learned or sampled)
    vehicles.speeds: "learned"
    # Weight each route by the cost of driving it beside the ego's plan.
    vehicles.interaction: true
    # Run the junction exit model where the map offers a choice.
    vehicles.junction_exits: true

    # ONNX file from `roadcast train`; empty uses the shipped model.
    pedestrians.model: ""
    # How a network that `roadcast train` builds sees neighbours. (none or grid or attention)
    pedestrians.train_interaction: "attention"
    # Its loss: `distance` gives six paths, `mse` and `gaussian` one. (mse or gaussian or distance)
    pedestrians.train_loss: "distance"

    # Model file from `roadcast train`; empty uses the shipped model.
    scene_risk.model: ""
    # Multiplies the odds of the learned MEDIUM and HIGH levels. The kinematic floor does not move. (0.05 to 20)
    scene_risk.sensitivity: 1.0
    # How long a level outlasts its cause. (0 to 5 s)
    scene_risk.hold: 0.5
    # For training: the scene graph. A model remembers its own. (scaled or paper)
    scene_risk.graph: "scaled"
    # For training: the graph kernel. A model remembers its own. (weisfeiler_lehman or shortest_path or neighbourhood_hash)
    scene_risk.kernel: "weisfeiler_lehman"
    # For training: a std_msgs/Bool topic that is true during automated driving, which is left out.
    scene_risk.automated_topic: ""

    # Model file from `roadcast train`; empty uses the shipped model.
    pedestrian_risk.model: ""
    # Multiplies the odds of the learned MEDIUM and HIGH levels. The kinematic floor does not move. (0.05 to 20)
    pedestrian_risk.sensitivity: 1.0
    # How long a level outlasts its cause. (0 to 5 s)
    pedestrian_risk.hold: 0.3
    # For training: K-means on kernel principal components, or spectral clustering. (kpca or spectral)
    pedestrian_risk.clustering: "kpca"

    # Write markers in replay even without localisation.
    output.markers: false

    # How long a node waits for an earlier stage's answer. (0.005 to 10 s)
    live.stage_deadline: 0.06
