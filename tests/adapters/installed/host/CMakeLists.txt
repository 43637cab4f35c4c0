# A user's project in C or in Fortran, which has no C++ of its own.
cmake_minimum_required(VERSION 3.22)
project(host ${LANGUAGE})

find_package(nearcell 0.1 REQUIRED)
add_executable(host ${SOURCE})
if(LANGUAGE STREQUAL "Fortran")
  target_link_libraries(host PRIVATE nearcell::fortran)
else()
  target_link_libraries(host PRIVATE nearcell::nearcell)
endif()
