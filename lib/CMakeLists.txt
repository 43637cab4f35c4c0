nearcell_require(hwy libhwy-dev)
nearcell_require(Eigen3 libeigen3-dev NO_MODULE)

add_library(nearcell
  ../kernels/kernels.cpp
  base/buffer.cpp
  base/pool.cpp
  base/process_memory.cpp
  parallel/executors.cpp
  parallel/team.cpp
  geometry/images.cpp
  geometry/lattice.cpp
  grid/cell_table.cpp
  grid/cost_model.cpp
  grid/index.cpp
  grid/morton_grid.cpp
  grid/morton_sort.cpp
  grid/wrapped_points.cpp
  search/allowance.cpp
  search/box_search.cpp
  search/contenders.cpp
  search/entries.cpp
  search/estimate.cpp
  search/horizon.cpp
  search/nearest_block.cpp
  search/nearest_one.cpp
  search/nearest_search.cpp
  search/point_search.cpp
  search/radius_block.cpp
  search/radius_search.cpp
  search/scene.cpp
  search/tag_sort.cpp
  search/tile.cpp
  sinks/counts_sink.cpp
  sinks/csr_sink.cpp
  sinks/digest.cpp
  sinks/nearest_sinks.cpp
  sinks/rows_sink.cpp
  sinks/summary_sink.cpp
  api/grid.cpp
  api/runtime.cpp
  api/searcher.cpp)
add_library(nearcell::nearcell ALIAS nearcell)
nearcell_configure(nearcell)
set_target_properties(nearcell PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(nearcell PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(nearcell PRIVATE hwy::hwy $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(nearcell PRIVATE
  NEARCELL_VERSION="${PROJECT_VERSION}"
  NEARCELL_WITH_TBB=$<BOOL:${NEARCELL_WITH_TBB}>
  NEARCELL_WITH_OPENMP=$<BOOL:${NEARCELL_WITH_OPENMP}>)
# The kernels depend on unrolling, also in a host that sets no build type or a lower level.
target_compile_options(nearcell PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-semantic-interposition)

if(NEARCELL_WITH_TBB)
  nearcell_require(TBB libtbb-dev)
  target_sources(nearcell PRIVATE parallel/tbb_executor.cpp)
  target_link_libraries(nearcell PRIVATE TBB::tbb)
endif()
if(NEARCELL_WITH_OPENMP)
  nearcell_require_openmp()
  target_sources(nearcell PRIVATE parallel/openmp_executor.cpp)
  target_link_libraries(nearcell PRIVATE OpenMP::OpenMP_CXX)
endif()

# These two serve the command, the tests and the benchmark, and are built only for them.
add_library(nearcell_workloads STATIC EXCLUDE_FROM_ALL workloads/workloads.cpp)
nearcell_configure(nearcell_workloads)
target_link_libraries(nearcell_workloads PUBLIC nearcell)

add_library(nearcell_io STATIC EXCLUDE_FROM_ALL
  io/frames.cpp
  io/list_writer.cpp
  io/npy.cpp
  io/output.cpp
  io/text.cpp
  io/xyz.cpp
  io/xyz_header.cpp)
nearcell_configure(nearcell_io)
target_link_libraries(nearcell_io PUBLIC nearcell)

if(NEARCELL_BUILD_CLI)
  nearcell_require(CLI11 libcli11-dev)
  nearcell_require(nlohmann_json nlohmann-json3-dev)
  add_executable(nearcell_cli
    cli/bench.cpp
    cli/generate.cpp
    cli/info.cpp
    cli/main.cpp
    cli/report.cpp
    cli/search.cpp
    cli/search_request.cpp
    cli/stats.cpp)
  nearcell_configure(nearcell_cli)
  target_link_libraries(nearcell_cli PRIVATE
    nearcell_io nearcell_workloads CLI11::CLI11 nlohmann_json::nlohmann_json)
  # Parsing options needs no speed, and these headers are slow to optimise.
  target_compile_options(nearcell_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  set_target_properties(nearcell_cli PROPERTIES
    OUTPUT_NAME nearcell
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
