# The risk stage's answer for the N road users of the Scene with this stamp and epoch, in the same order.
# Levels are as in SceneRisk.

std_msgs/Header header  # sensor time, base_link
uint64 epoch
uint8 status 2          # as in Forecast: DEGRADED also where an earlier stage did not answer in time

uint8 scene_level
float32[3] scene_probabilities
uint32[] scene_object_ids  # who drives the level, most first

uint32[] id                             # N
bool[] pedestrian_valid                 # N
uint8[] pedestrian_level                # N
float32[] pedestrian_time_to_collision  # N: s, or -1
