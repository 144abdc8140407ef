# Point i is at the forecast's stamp + i * time_step, fixed to the ground, in base_link as it stood at the stamp.
float32 probability
float32 time_step
float32[] x
float32[] y
float32[] sigma_x
float32[] sigma_y
float32[] rho
