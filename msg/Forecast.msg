uint8 OK=0
uint8 DEGRADED=1  # an input fell silent or a stage fell back
uint8 STALE=2     # do not use

std_msgs/Header header  # sensor time, base_link
uint8 status 2          # STALE by default, so that an unfilled message is safe
SceneRisk scene_risk
ObjectForecast[] objects
EgoMotion ego
EgoLane lane
