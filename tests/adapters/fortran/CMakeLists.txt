add_executable(example_fortran ${examples}/verlet.f90)
add_executable(nearcell_fortran_tests
  support.f90 search_tests.f90 verlet_tests.f90 site_rows_tests.f90 error_tests.f90 main.f90)
foreach(target example_fortran nearcell_fortran_tests)
  nearcell_configure_fortran(${target})
  target_link_libraries(${target} PRIVATE nearcell::fortran)
endforeach()
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  target_compile_options(nearcell_fortran_tests PRIVATE -O0 -fcheck=bounds,pointer)
endif()

add_test(NAME Example.fortran COMMAND example_fortran)
set_tests_properties(Example.fortran PROPERTIES PASS_REGULAR_EXPRESSION "${fortran_example_prints}")

foreach(name radius layouts rules ghosts nearest verlet sites history grid errors lifetimes)
  add_test(NAME Fortran.${name} COMMAND nearcell_fortran_tests ${name})
endforeach()
# This one watches the process's memory, which a sanitizer would hold on to.
set_tests_properties(Fortran.lifetimes PROPERTIES ENVIRONMENT ASAN_OPTIONS=quarantine_size_mb=0)

function(nearcell_add_stopping_test name message)
  add_test(NAME Fortran.${name} COMMAND nearcell_fortran_tests ${name})
  set_tests_properties(Fortran.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "ERROR STOP.*nearcell: ${message}")
endfunction()
nearcell_add_stopping_test(stops_without_stat "the radius")
nearcell_add_stopping_test(stops_at_a_missing_row "there is no row 0 ")
nearcell_add_stopping_test(stops_at_a_copy "an object in use cannot be copied")
