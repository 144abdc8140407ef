cmake_minimum_required(VERSION 3.20)
project(roadcast)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)

foreach(package
    roadcast_core scene_fusion cutin_prediction trajectory_prediction risk_assessment planner_feed
    drive_logs roadcast_runtime model_training drive_analysis roadcast_cli)
  ament_python_install_package(${package})
endforeach()
install(DIRECTORY msg DESTINATION "${PYTHON_INSTALL_DIR}/roadcast_core")
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# Programs start with the interpreter that built them, so `ros2 launch` needs no activated virtual environment.
function(install_program name MODULE ARGUMENT)
  configure_file(tools/program.in programs/${name} @ONLY)
  foreach(folder ${ARGN})
    install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/programs/${name}" DESTINATION ${folder})
  endforeach()
endfunction()

install_program(roadcast roadcast_cli.main "" bin lib/${PROJECT_NAME})
install_program(example_planner roadcast_runtime.live.example_planner "" lib/${PROJECT_NAME})
foreach(node fusion cut_in trajectories risk forecast)
  install_program(${node} roadcast_runtime.live.main "['${node}', *sys.argv[1:]]" lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
