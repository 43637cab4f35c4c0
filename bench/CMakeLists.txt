nearcell_require(benchmark libbenchmark-dev)
nearcell_require(nanoflann libnanoflann-dev)
nearcell_require(CLI11 libcli11-dev)
nearcell_require(nlohmann_json nlohmann-json3-dev)
nearcell_require_openmp()

add_library(nearcell_bench_support STATIC cpp/nanoflann_peer.cpp cpp/probes.cpp)
nearcell_configure(nearcell_bench_support)
set_target_properties(nearcell_bench_support PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(nearcell_bench_support PRIVATE
  NEARCELL_NANOFLANN_VERSION="${nanoflann_VERSION}")
target_link_libraries(nearcell_bench_support
  PUBLIC nearcell CLI11::CLI11 PRIVATE nanoflann::nanoflann OpenMP::OpenMP_CXX)

add_executable(nearcell_bench
  cpp/cases.cpp
  cpp/grid_cases.cpp
  cpp/main.cpp
  cpp/nearest_cases.cpp
  cpp/radius_cases.cpp
  cpp/rule_cases.cpp
  ../tests/support/allocations.cpp)
target_include_directories(nearcell_bench PRIVATE ../tests)
target_link_libraries(nearcell_bench PRIVATE nearcell_workloads benchmark::benchmark)

add_executable(nearcell_sweep cpp/sweep.cpp)
target_link_libraries(nearcell_sweep PRIVATE nlohmann_json::nlohmann_json)

foreach(program nearcell_bench nearcell_sweep)
  nearcell_configure(${program})
  target_link_libraries(${program} PRIVATE nearcell_bench_support)
  # The work is done in the libraries, and the headers used here are slow to optimise.
  target_compile_options(${program} PRIVATE -O1)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

function(nearcell_add_simulation target)
  add_executable(${target} ${ARGN})
  nearcell_configure(${target})
  nearcell_configure_fast_loop(${target})
  target_link_libraries(${target} PRIVATE nearcell CLI11::CLI11)
endfunction()

nearcell_add_simulation(nearcell_md cpp/md.cpp)
nearcell_add_simulation(nearcell_models cpp/models.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # For a fair match with conda-forge's GROMACS, which goes no further than AVX2.
  nearcell_add_simulation(nearcell_md_avx2 EXCLUDE_FROM_ALL cpp/md.cpp)
  target_compile_options(nearcell_md_avx2 PRIVATE -march=x86-64-v3)
endif()

if(NEARCELL_BUILD_TESTS AND NEARCELL_BUILD_PYTHON AND NEARCELL_BUILD_MPI)
  # Checks the answers and the programs. No time is judged.
  file(COPY ../docs/benchmarks.md DESTINATION docs)
  add_test(NAME Benchmark.Runs WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/suite/main.py core sweep md python corners
      --build ${PROJECT_BINARY_DIR} --docs docs --json results.json --scale 0.01 --seconds 0)
  set_tests_properties(Benchmark.Runs PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python RESOURCE_LOCK open_mpi COST 500)
endif()
