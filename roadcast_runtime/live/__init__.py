"""The ROS 2 nodes, and the programs that start and feed them."""
