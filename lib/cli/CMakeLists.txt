nearcell_require(CLI11 libcli11-dev)
nearcell_require(nlohmann_json nlohmann-json3-dev)

# What nearcell-mpi shares.
add_library(nearcell_commands STATIC EXCLUDE_FROM_ALL
  app.cpp
  address_limit.cpp
  commands/bench.cpp
  frame_search.cpp
  input/frame_selection.cpp
  input/frame_source.cpp
  input/job.cpp
  options.cpp
  progress.cpp
  report.cpp
  commands/search.cpp
  input/type_census.cpp)
nearcell_configure(nearcell_commands)
target_link_libraries(nearcell_commands PUBLIC nearcell_io CLI11::CLI11 nlohmann_json::nlohmann_json)
# The work is done in the libraries, and the headers used here are slow to optimise.
target_compile_options(nearcell_commands PUBLIC $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_executable(nearcell_cli commands/generate.cpp commands/info.cpp main.cpp commands/stats.cpp)
nearcell_configure(nearcell_cli)
target_link_libraries(nearcell_cli PRIVATE nearcell_commands nearcell_workloads)
set_target_properties(nearcell_cli PROPERTIES
  OUTPUT_NAME nearcell
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
