nearcell_require(benchmark libbenchmark-dev)
nearcell_require(nanoflann libnanoflann-dev)
nearcell_require(CLI11 libcli11-dev)
nearcell_require_openmp()

add_executable(nearcell_bench
  cases.cpp
  grid_cases.cpp
  main.cpp
  nanoflann_peer.cpp
  nearest_cases.cpp
  probes.cpp
  radius_cases.cpp
  rule_cases.cpp
  scoreboard.cpp
  ../tests/support/allocations.cpp)
nearcell_configure(nearcell_bench)
target_include_directories(nearcell_bench PRIVATE ../tests)
target_link_libraries(nearcell_bench PRIVATE
  nearcell_workloads benchmark::benchmark nanoflann::nanoflann CLI11::CLI11 OpenMP::OpenMP_CXX)
set_target_properties(nearcell_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NEARCELL_BUILD_TESTS)
  # Checks the answers and the program. No time is judged.
  add_test(NAME benchmark_runs COMMAND nearcell_bench --scale 0.02 --seconds 0)
endif()
