# The cut-in stage's answer for the N road users of the Scene with this stamp and epoch, in the same order.

std_msgs/Header header  # sensor time, base_link
uint64 epoch
uint8 status 2          # as in Forecast

uint32[] id               # N
bool[] valid              # N: a vehicle in a lane next to the ego's
float32[] probabilities   # N x 4, row-major, ordered as in CutInIntent; zero where not valid
bool[] warning            # N: the debounced decision that a planner acts on
float32[] time_to_cut_in  # N: s until its centre crosses the line, or -1
