set(MPI_CXX_SKIP_MPICXX ON)
nearcell_require(MPI libopenmpi-dev COMPONENTS CXX)

add_library(nearcell_mpi
  decomposition.cpp group.cpp halo_nearest.cpp halo_search.cpp id_order.cpp
  request.cpp communication_plan.cpp searcher.cpp halo_finder.cpp)
add_library(nearcell::mpi ALIAS nearcell_mpi)
nearcell_configure(nearcell_mpi)
set_target_properties(nearcell_mpi PROPERTIES
  EXPORT_NAME mpi
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_options(nearcell_mpi PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
target_include_directories(nearcell_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(nearcell_mpi PUBLIC nearcell MPI::MPI_CXX)

if(NEARCELL_BUILD_CLI)
  add_executable(nearcell_mpi_cli ../cli/mpi/bench.cpp ../cli/mpi/frames.cpp ../cli/mpi/list_output.cpp ../cli/mpi/main.cpp)
  nearcell_configure(nearcell_mpi_cli)
  target_link_libraries(nearcell_mpi_cli PRIVATE nearcell_mpi nearcell_commands)
  set_target_properties(nearcell_mpi_cli PROPERTIES
    OUTPUT_NAME nearcell-mpi RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
