# The ego at the forecast's stamp.
float32 speed          # along base_link's x; negative in reverse
float32 lateral_speed
float32 yaw_rate
float32 acceleration   # along base_link's x
float32 front          # m from base_link to the front bumper
float32 rear           # m from base_link to the rear bumper, positive
float32 width
