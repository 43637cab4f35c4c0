nearcell_require(nlohmann_json nlohmann-json3-dev)

add_library(nearcell_command_support STATIC command.cpp)
nearcell_configure(nearcell_command_support)
add_dependencies(nearcell_command_support nearcell_cli)
target_compile_options(nearcell_command_support PRIVATE -O0)
target_compile_definitions(nearcell_command_support PUBLIC
  NEARCELL_COMMAND="$<TARGET_FILE:nearcell_cli>")
target_link_libraries(nearcell_command_support PUBLIC
  nearcell_test_support nlohmann_json::nlohmann_json)

nearcell_add_tests(nearcell_command_tests
  batch_test.cpp command_test.cpp formats_test.cpp point_clouds_test.cpp reading_test.cpp
  real_files_test.cpp refusals_test.cpp simulation_dialects_test.cpp table_dialects_test.cpp
  streams_test.cpp xyz_dialects_test.cpp)
target_link_libraries(nearcell_command_tests PRIVATE nearcell_command_support nearcell_io)
target_compile_definitions(nearcell_command_tests PRIVATE
  NEARCELL_REAL_FILES="${NEARCELL_REAL_FILES}")
