# A user's project, with one SOURCE in one LANGUAGE. It takes nearcell from a git repository or a
# source folder if given one, and otherwise finds it.
cmake_minimum_required(VERSION 4.4)
set(LANGUAGE CXX CACHE STRING "CXX, C or Fortran")
set(SOURCE main.cpp CACHE STRING "The program")
project(consumer ${LANGUAGE})

# CMake links C++ that it builds itself only into programs whose own folder has that language.
if(NEARCELL_GIT OR NEARCELL_SOURCE)
  enable_language(CXX)
endif()

if(NEARCELL_GIT)
  include(FetchContent)
  FetchContent_Declare(nearcell GIT_REPOSITORY ${NEARCELL_GIT} GIT_TAG ${NEARCELL_COMMIT})
  FetchContent_MakeAvailable(nearcell)
elseif(NEARCELL_SOURCE)
  add_subdirectory(${NEARCELL_SOURCE} nearcell)
else()
  find_package(nearcell 0.1 REQUIRED)
endif()

if(WITH_MPI)
  find_package(nearcell REQUIRED COMPONENTS mpi)
  add_executable(mpi_consumer ../../docs/examples/lennard_jones_mpi.cpp)
  target_link_libraries(mpi_consumer PRIVATE nearcell::mpi)
endif()

add_executable(consumer ${SOURCE})
set_target_properties(consumer PROPERTIES CXX_STANDARD 20)  # The least that the headers need.
if(LANGUAGE STREQUAL "Fortran")
  target_link_libraries(consumer PRIVATE nearcell::fortran)
else()
  target_link_libraries(consumer PRIVATE nearcell::nearcell)
endif()
