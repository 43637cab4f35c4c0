nearcell_require(nlohmann_json nlohmann-json3-dev)
nearcell_add_tests(nearcell_command_tests
  batch_test.cpp
  command.cpp
  command_test.cpp
  formats_test.cpp
  point_clouds_test.cpp
  real_files_test.cpp)
add_dependencies(nearcell_command_tests nearcell_cli)
target_link_libraries(nearcell_command_tests PRIVATE nearcell_io nlohmann_json::nlohmann_json)
target_compile_definitions(nearcell_command_tests PRIVATE
  NEARCELL_COMMAND="$<TARGET_FILE:nearcell_cli>"
  NEARCELL_REAL_FILES="${NEARCELL_REAL_FILES}")
