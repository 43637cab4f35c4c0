nearcell_require(MPI libopenmpi-dev COMPONENTS CXX)
nearcell_require(LAMMPS "liblammps-dev and lammps")

find_path(NEARCELL_LAMMPS_DATA examples/peptide/data.peptide
          PATHS ${LAMMPS_DIR}/../../.. ${LAMMPS_DIR}/../../../.. PATH_SUFFIXES share/lammps
          DOC "The folder with LAMMPS's examples/ and potentials/")
if(NOT NEARCELL_LAMMPS_DATA)
  message(FATAL_ERROR "The LAMMPS tests need its examples (lammps-examples on Debian and Ubuntu).")
endif()

add_executable(nearcell_lammps_tests lammps_run.cpp lammps_test.cpp)
nearcell_configure(nearcell_lammps_tests)
add_dependencies(nearcell_lammps_tests nearcell_lmp)
target_compile_options(nearcell_lammps_tests PRIVATE -O0)
target_link_libraries(nearcell_lammps_tests PRIVATE GTest::gtest_main)
target_compile_definitions(nearcell_lammps_tests PRIVATE
  STOCK_LMP="$<TARGET_FILE:LAMMPS::lmp>"
  NEARCELL_LMP="$<TARGET_FILE:nearcell_lmp>"
  MPIEXEC="${MPIEXEC_EXECUTABLE}"
  LAMMPS_DATA="${NEARCELL_LAMMPS_DATA}")
gtest_discover_tests(nearcell_lammps_tests DISCOVERY_MODE PRE_TEST
                     PROPERTIES LABELS lammps TIMEOUT 300)

add_executable(nearcell_lammps_attach_test attach_test.cpp)
nearcell_configure(nearcell_lammps_attach_test)
target_link_libraries(nearcell_lammps_attach_test PRIVATE nearcell::lammps)
add_test(NAME Lammps.AttachesToALibraryInstance COMMAND nearcell_lammps_attach_test)
set_tests_properties(Lammps.AttachesToALibraryInstance PROPERTIES
  LABELS lammps
  ENVIRONMENT "OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_pml=ob1;OMPI_MCA_btl=self"
  PASS_REGULAR_EXPRESSION "refused: nearcell must be attached before.*built by nearcell = 1\n")
