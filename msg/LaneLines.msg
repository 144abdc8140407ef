std_msgs/Header header
LaneLine[] lines
