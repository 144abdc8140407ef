int8 index               # 1: the ego lane's left line, -1: its right line, 2 and -2: the next ones out
float32[4] coefficients  # y = c0 + c1 x + c2 x^2 + c3 x^3
float32 range            # valid up to this x
float32 confidence
