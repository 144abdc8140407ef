uint8 UNKNOWN=0
uint8 CAR=1
uint8 TRUCK=2
uint8 BUS=3
uint8 TRAILER=4
uint8 MOTORCYCLE=5
uint8 BICYCLE=6
uint8 PEDESTRIAN=7

uint8 RADAR=1
uint8 CAMERA=2
uint8 TRACKER=4

uint8 IGNORE=0
uint8 NORMAL=1
uint8 CAUTION=2

uint32 id
uint8[16] uuid  # the same as in PredictedObjects
uint8 kind      # Autoware's labels
uint8 sources   # bits: RADAR, CAMERA, TRACKER
float32 existence_probability
float32 time_since_measured
uint8 priority
float32 x       # of the centre
float32 y
float32 z
float32 heading
float32 length
float32 width
float32 height
float32 vx      # over ground, along base_link's axes
float32 vy
CutInIntent cut_in
PedestrianRisk pedestrian_risk
Trajectory[] trajectories  # one to six, likeliest first; probabilities sum to 1
