foreach(example first_list flock grid reuse thread_pool)
  add_executable(example_${example} ${example}.cpp)
  nearcell_configure(example_${example})
  target_link_libraries(example_${example} PRIVATE nearcell::nearcell)
  add_test(NAME Example.${example} COMMAND example_${example})
endforeach()

# tests/trajectory_test.cpp runs this one.
add_executable(example_lennard_jones lennard_jones.cpp)
nearcell_configure(example_lennard_jones)
target_link_libraries(example_lennard_jones PRIVATE nearcell::nearcell)

find_package(Threads REQUIRED)
target_link_libraries(example_thread_pool PRIVATE Threads::Threads)

set_tests_properties(Example.first_list PROPERTIES PASS_REGULAR_EXPRESSION "^1\n2\n$")
set_tests_properties(Example.grid PROPERTIES PASS_REGULAR_EXPRESSION "^10 11 . 99 . 11 . 71 70\n$")
set_tests_properties(Example.reuse PROPERTIES
  PASS_REGULAR_EXPRESSION "^spacing 1.1: 9000 pairs.*\nspacing 1.2: 3000 pairs, energy -2672.9\n$")
set_tests_properties(Example.thread_pool PROPERTIES PASS_REGULAR_EXPRESSION "^19998 entries\n$")
