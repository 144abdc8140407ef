# The trajectory stage's answer for the N road users of the Scene with this stamp and epoch, in the same order.
# Arrays are row-major: M = 6 modes each, of P = 11 points 0.5 s apart from now, fixed to the ground.
# The modes are not yet sorted, nor weighted by the cut-in probability; those in Forecast are.

std_msgs/Header header  # sensor time, base_link
uint64 epoch
uint8 status 2          # as in Forecast

uint32[] id              # N
uint8[] priority         # N, as in ObjectForecast
float32[] probabilities  # N x M; a mode at 0 is unused, unless it is the cut-in mode
float32[] points         # N x M x P x 2
float32[] spread         # N x M x P x 3: sigma_x, sigma_y, rho
int8[] cut_in_mode       # N: the mode that enters the ego's lane, or -1
