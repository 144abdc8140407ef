"""ROS messages as CDR bytes, to and from our types, with no ROS import."""
