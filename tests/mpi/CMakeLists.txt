set(MPI_CXX_SKIP_MPICXX ON)
nearcell_require(MPI libopenmpi-dev COMPONENTS CXX)

# Ranks may outnumber cores, and CI may run as root. The tests take turns, since one run of Open MPI
# can delete the temporary folder that another is about to use.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1)
set(mpi_start ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none --quiet -n)

add_executable(nearcell_mpi_tests library_test.cpp)
nearcell_configure(nearcell_mpi_tests)
target_compile_options(nearcell_mpi_tests PRIVATE -O1)
target_link_libraries(nearcell_mpi_tests PRIVATE nearcell_mpi nearcell_test_support)
foreach(ranks 1 2 3 4 8)
  add_test(NAME Mpi.Library.${ranks}
           COMMAND ${mpi_start} ${ranks} $<TARGET_FILE:nearcell_mpi_tests> --gtest_brief=1)
  list(APPEND library_tests Mpi.Library.${ranks})
endforeach()
add_test(NAME Mpi.ThreadSingle COMMAND ${mpi_start} 1 $<TARGET_FILE:nearcell_mpi_tests>
         --gtest_filter=Threads.* --thread-single)
set_tests_properties(${library_tests} Mpi.ThreadSingle PROPERTIES
  LABELS mpi TIMEOUT 300 ENVIRONMENT "${mpi_environment}" RESOURCE_LOCK open_mpi)

if(NEARCELL_BUILD_CLI AND NEARCELL_WITH_OPENMP)
  add_executable(example_lennard_jones_mpi ${PROJECT_SOURCE_DIR}/docs/examples/lennard_jones_mpi.cpp)
  nearcell_configure(example_lennard_jones_mpi)
  target_link_libraries(example_lennard_jones_mpi PRIVATE nearcell::mpi OpenMP::OpenMP_CXX)

  list(JOIN mpi_environment " " assignments)
  list(JOIN mpi_start " " launcher)
  add_executable(nearcell_mpi_command_tests mpi_command_test.cpp)
  nearcell_configure(nearcell_mpi_command_tests)
  add_dependencies(nearcell_mpi_command_tests
    nearcell_mpi_cli example_lennard_jones example_lennard_jones_mpi)
  target_compile_options(nearcell_mpi_command_tests PRIVATE -O0)
  target_link_libraries(nearcell_mpi_command_tests PRIVATE nearcell_command_support)
  target_compile_definitions(nearcell_mpi_command_tests PRIVATE
    MPI_START="${assignments} ${launcher}"
    MPI_COMMAND="$<TARGET_FILE:nearcell_mpi_cli>"
    MD_EXAMPLE="$<TARGET_FILE:example_lennard_jones>"
    MPI_EXAMPLE="$<TARGET_FILE:example_lennard_jones_mpi>")
  gtest_discover_tests(nearcell_mpi_command_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS mpi TIMEOUT 300 RESOURCE_LOCK open_mpi)
endif()
