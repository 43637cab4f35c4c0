# A user's project. It takes nearcell from a source folder if given one, and otherwise finds it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(NEARCELL_SOURCE)
  add_subdirectory(${NEARCELL_SOURCE} nearcell)
else()
  find_package(nearcell 0.1 REQUIRED)
endif()

if(WITH_MPI)
  find_package(nearcell REQUIRED COMPONENTS mpi)
  add_executable(mpi_consumer ../../docs/examples/lennard_jones_mpi.cpp)
  target_link_libraries(mpi_consumer PRIVATE nearcell::mpi)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE nearcell::nearcell)
