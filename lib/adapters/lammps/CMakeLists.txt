# LAMMPS is GPL-2.0, so nothing here is installed: the adapter is shipped as source only.
set(MPI_CXX_SKIP_MPICXX ON)
nearcell_require(MPI libopenmpi-dev COMPONENTS CXX)
nearcell_require(LAMMPS "liblammps-dev and lammps")
nearcell_require(fmt libfmt-dev)

# The adapter relies on protected members and on the layout of a class whose header is not
# installed. Check list_kind.cpp and nearcell_neighbor.cpp against a release before adding it.
if(NOT LAMMPS_VERSION STREQUAL "20210929")
  message(FATAL_ERROR "The adapter is for LAMMPS 29 Sep 2021, as in Debian 12, but this is "
                      "${LAMMPS_VERSION}. Set NEARCELL_BUILD_LAMMPS=OFF, or LAMMPS_DIR.")
endif()

add_library(nearcell_lammps STATIC
  attach.cpp list_builder.cpp list_kind.cpp nearcell_neighbor.cpp special_bonds.cpp)
add_library(nearcell::lammps ALIAS nearcell_lammps)
nearcell_configure(nearcell_lammps)
target_include_directories(nearcell_lammps PUBLIC include)
target_link_libraries(nearcell_lammps PUBLIC nearcell LAMMPS::lammps fmt::fmt-header-only)

add_executable(nearcell_lmp main.cpp)
nearcell_configure(nearcell_lmp)
target_link_libraries(nearcell_lmp PRIVATE nearcell_lammps)
set_target_properties(nearcell_lmp PROPERTIES
  OUTPUT_NAME nearcell-lmp RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
