# What fusion knows at one instant, as flat arrays in row-major order. Units are SI and every number is finite.
# Everything is in base_link as it stands at the stamp. Velocities and accelerations are over ground, and past and
# future points are fixed to the ground.
# N road users by ascending id; H = 48 frames 40 ms apart, the present one last; P = 11 points 0.5 s apart, from now.

uint8 OK=0
uint8 DEGRADED=1
uint8 STALE=2

std_msgs/Header header  # sensor time, base_link
uint64 epoch            # rises when tracks start afresh; with the stamp it names the frame
uint8 status 2

bool localised
float64[4] map_pose     # x, y, yaw and z of base_link in map; zero unless localised
int64[] stop_signals    # ids of the map's traffic lights that show red or amber

float32[] ego_poses          # H x 3: x, y and yaw of base_link
float32[] ego_speeds         # H, negative in reverse
float32[] ego_yaw_rates      # H
float32[] ego_accelerations  # H x 2: forward and to the left, along its own axes of that time
float64 ego_lateral_speed
float64 ego_front            # from base_link to the front bumper
float64 ego_rear             # from base_link to the rear bumper, positive
float64 ego_width
float32[] ego_path           # P x 2: if it keeps its speed and lane
float32[] ego_plan           # P x 2: by the planner's plan; equal to ego_path without one
bool ego_has_plan

float64 road_curvature  # of an arc along x through the origin, positive to the left
float64[] road_centre   # the ego lane's centre, to the left of that arc, every 10 m from -100 to 300
float64[4] road_lines   # each lane line to the left of the centre, leftmost first
bool[4] road_measured   # the camera saw this line; the others are assumed

uint32[] id                    # N
uint8[] uuid                   # N x 16
uint8[] kind                   # N, as in ObjectForecast
uint8[] sources                # N, as in ObjectForecast
float32[] existence            # N, probability
float32[] time_since_measured  # N
float32[] top_speed            # N, the highest speed it has surely had
float32[] z                    # N, of the centre
float32[] size                 # N x 3: length, width, height
float32[] position_sigma       # N x 2
float32[] velocity_sigma       # N x 2
uint8[] samples                # N: how many of the H frames are real; earlier ones are extrapolated
float32[] positions            # N x H x 2, of the centre
float32[] velocities           # N x H x 2
float32[] accelerations        # N x H x 2
float32[] headings             # N x H
