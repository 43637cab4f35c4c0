nearcell_require(GTest libgtest-dev)
include(GoogleTest)

nearcell_add_tests(nearcell_c_tests c_errors_test.cpp c_test.cpp)

set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
set(c_example_prints "^1 at 1\n2 at 0.75\n$")
string(CONCAT fortran_example_prints
  "^step 5: contacts 0\nstep 10: contacts 100\nstep 15: contacts 0\nstep 20: contacts 100\n"
  "near point 1: 109\n$")

add_executable(example_c ${examples}/first_list.c)
set_target_properties(example_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(example_c PRIVATE -Wall -Wextra -Wstrict-prototypes -pedantic-errors)
target_link_libraries(example_c PRIVATE nearcell::nearcell)
add_test(NAME Example.c COMMAND example_c)
set_tests_properties(Example.c PROPERTIES PASS_REGULAR_EXPRESSION "${c_example_prints}")

if(NEARCELL_BUILD_FORTRAN)
  add_subdirectory(fortran)
endif()
if(NEARCELL_INSTALL)
  add_subdirectory(installed)
endif()
if(NEARCELL_BUILD_LAMMPS)
  add_subdirectory(lammps)
endif()
