uint8 LOW=0
uint8 MEDIUM=1
uint8 HIGH=2

bool valid
uint8 level
float32 time_to_collision  # s, or -1
