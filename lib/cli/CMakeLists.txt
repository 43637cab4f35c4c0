nearcell_require(CLI11 libcli11-dev)
nearcell_require(nlohmann_json nlohmann-json3-dev)
add_executable(nearcell_cli
  address_limit.cpp
  bench.cpp
  frame_search.cpp
  frame_selection.cpp
  frame_source.cpp
  generate.cpp
  info.cpp
  job.cpp
  main.cpp
  options.cpp
  progress.cpp
  report.cpp
  search.cpp
  stats.cpp)
nearcell_configure(nearcell_cli)
target_link_libraries(nearcell_cli PRIVATE
  nearcell_io nearcell_workloads CLI11::CLI11 nlohmann_json::nlohmann_json)
# The work is done in the libraries, and the headers used here are slow to optimise.
target_compile_options(nearcell_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_target_properties(nearcell_cli PROPERTIES
  OUTPUT_NAME nearcell
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
