# The lanes that cut-ins are judged against. The centre of the ego's lane is a circular arc that leaves base_link
# along x, plus an offset.
float32 curvature   # 1/m of the arc, positive to the left
float32[41] centre  # the offset to the left of the arc, every 10 m along it from -100 m to 300 m
float32[4] lines    # each line's offset to the left of the centre, leftmost first; [1] and [2] bound the ego's lane
bool[4] measured    # the camera saw this line; the others are assumed
