nearcell_require(GTest libgtest-dev)
nearcell_require(Eigen3 libeigen3-dev NO_MODULE)
include(GoogleTest)

set(NEARCELL_REAL_FILES ${PROJECT_SOURCE_DIR}/../shared/real-files
    CACHE PATH "A folder with answers.json and files/; tests that need it are skipped without it")

add_library(nearcell_test_support STATIC
  support/brute_force.cpp support/harness.cpp support/random_problem.cpp
  support/random_rules.cpp)
nearcell_configure(nearcell_test_support)
target_include_directories(nearcell_test_support PUBLIC .)
target_link_libraries(nearcell_test_support PUBLIC nearcell_workloads GTest::gtest_main)

function(nearcell_add_tests target)
  add_executable(${target} ${ARGN})
  nearcell_configure(${target})
  target_compile_options(${target} PRIVATE -O1)  # Builds much sooner, and runs soon enough.
  target_link_libraries(${target} PRIVATE nearcell_test_support)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST)
endfunction()

nearcell_add_tests(nearcell_tests
  awkward_shapes_test.cpp
  batch_test.cpp
  control_groups_test.cpp
  errors_test.cpp
  example_models_test.cpp
  executor_test.cpp
  float32_test.cpp
  grid_test.cpp
  hard_cases_test.cpp
  index_test.cpp
  interface_test.cpp
  memory_cap_test.cpp
  nearest_test.cpp
  property_test.cpp
  rules_test.cpp
  skip_invalid_test.cpp
  stream_test.cpp
  trajectory_test.cpp
  verlet_rows_test.cpp
  verlet_test.cpp)
add_dependencies(nearcell_tests example_lennard_jones)
set_source_files_properties(trajectory_test.cpp PROPERTIES
  COMPILE_DEFINITIONS NEARCELL_MD_EXAMPLE="$<TARGET_FILE:example_lennard_jones>")
target_link_libraries(nearcell_tests PRIVATE Eigen3::Eigen)
target_compile_definitions(nearcell_test_support PUBLIC
  NEARCELL_WITH_TBB=$<BOOL:${NEARCELL_WITH_TBB}>
  NEARCELL_WITH_OPENMP=$<BOOL:${NEARCELL_WITH_OPENMP}>)
if(NEARCELL_WITH_TBB)
  nearcell_require(TBB libtbb-dev)
  target_link_libraries(nearcell_test_support PUBLIC TBB::tbb)
endif()
if(NEARCELL_WITH_OPENMP)
  nearcell_require_openmp()
  target_link_libraries(nearcell_tests PRIVATE OpenMP::OpenMP_CXX)
endif()

nearcell_add_tests(nearcell_allocation_tests allocation_test.cpp failure_test.cpp
  support/allocations.cpp)

nearcell_add_tests(nearcell_pair_loop_tests
  pair_loop_arguments_test.cpp
  pair_loop_failure_test.cpp
  pair_loop_property_test.cpp
  support/allocations.cpp
  support/pair_probe.cpp)
target_link_libraries(nearcell_pair_loop_tests PRIVATE Eigen3::Eigen)

function(nearcell_add_flags_test name)
  set(target nearcell_pair_loop_${name})
  add_executable(${target} pair_loop_flags.cpp)
  nearcell_configure(${target})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE nearcell)
  add_test(NAME PairLoopFlags.${name} COMMAND ${target})
endfunction()

nearcell_add_flags_test(unoptimized -O0)
nearcell_add_flags_test(vectorized -O3 -march=${NEARCELL_LOOP_ARCH})

add_subdirectory(fuzz)
if(NEARCELL_BUILD_CLI)
  add_subdirectory(command)
endif()
if(NEARCELL_BUILD_MPI)
  add_subdirectory(mpi)
endif()

add_executable(nearcell_consumer consumer/main.cpp)
nearcell_configure(nearcell_consumer)
target_link_libraries(nearcell_consumer PRIVATE nearcell)
add_test(NAME SameBytes
         COMMAND nearcell_consumer ${CMAKE_CURRENT_SOURCE_DIR}/consumer/reference.txt)

function(nearcell_add_consumer_test name install_from)
  add_test(NAME Consumer.${name} COMMAND ${CMAKE_COMMAND}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -DINSTALL_FROM=${install_from}
    "-DOPTIONS=-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER};${ARGN}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.cmake)
endfunction()

if(NEARCELL_INSTALL)
  nearcell_add_consumer_test(FindsTheInstalledPackage ${PROJECT_BINARY_DIR}
    "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}" -DWITH_MPI=${NEARCELL_BUILD_MPI})
endif()
nearcell_add_consumer_test(AddsTheSourceWithFastMathAndNoRuntime ""
  -DNEARCELL_SOURCE=${PROJECT_SOURCE_DIR} -DNEARCELL_WITH_TBB=OFF -DNEARCELL_WITH_OPENMP=OFF
  "-DCMAKE_CXX_FLAGS=-march=native -ffast-math")
