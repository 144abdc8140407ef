# Indices of `probabilities`. "Left" is where the vehicle comes from.
uint8 LEFT_KEEP=0
uint8 LEFT_CUT_IN=1
uint8 RIGHT_CUT_IN=2
uint8 RIGHT_KEEP=3

bool valid              # a vehicle in a lane next to the ego's
float32[4] probabilities
bool warning            # the debounced decision that a planner acts on
float32 time_to_cut_in  # s until its centre crosses the line, or -1
