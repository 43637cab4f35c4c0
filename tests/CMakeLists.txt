nearcell_require(GTest libgtest-dev)
include(GoogleTest)

add_library(nearcell_test_support STATIC
  support/brute_force.cpp support/harness.cpp support/random_problem.cpp)
nearcell_configure(nearcell_test_support)
target_include_directories(nearcell_test_support PUBLIC .)
target_link_libraries(nearcell_test_support PUBLIC nearcell_workloads GTest::gtest_main)

add_executable(nearcell_tests
  hard_cases_test.cpp
  property_test.cpp)
nearcell_configure(nearcell_tests)
target_link_libraries(nearcell_tests PRIVATE nearcell_test_support)
if(NEARCELL_WITH_TBB)
  nearcell_require(TBB libtbb-dev)
  target_link_libraries(nearcell_tests PRIVATE TBB::tbb)
endif()
target_compile_definitions(nearcell_tests PRIVATE NEARCELL_WITH_TBB=$<BOOL:${NEARCELL_WITH_TBB}>)
gtest_discover_tests(nearcell_tests)
