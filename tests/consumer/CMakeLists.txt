# A user's project. It takes nearcell from a source folder if given one, and otherwise finds it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(NEARCELL_SOURCE)
  add_subdirectory(${NEARCELL_SOURCE} nearcell)
else()
  find_package(nearcell 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE nearcell::nearcell)
