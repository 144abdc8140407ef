uint8 LOW=0
uint8 MEDIUM=1
uint8 HIGH=2

uint8 level
float32[3] probabilities
uint32[] object_ids  # who drives the level, most first
