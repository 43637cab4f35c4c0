nearcell_require(hwy libhwy-dev)
nearcell_require(Eigen3 libeigen3-dev NO_MODULE)

add_library(nearcell
  ../kernels/kernels.cpp
  base/arena.cpp
  base/buffer.cpp
  base/control_groups.cpp
  base/pool.cpp
  base/process_memory.cpp
  parallel/affinity.cpp
  parallel/executors.cpp
  parallel/team.cpp
  parallel/thread_pool.cpp
  geometry/images.cpp
  geometry/lattice.cpp
  grid/attributes.cpp
  grid/cell_table.cpp
  grid/cost_model.cpp
  grid/index.cpp
  grid/morton_grid.cpp
  grid/morton_sort.cpp
  grid/wrapped_points.cpp
  search/allowance.cpp
  search/block_limits.cpp
  search/box_search.cpp
  search/contenders.cpp
  search/cutoff.cpp
  search/entries.cpp
  search/estimate.cpp
  search/horizon.cpp
  search/nearby_points.cpp
  search/nearest_block.cpp
  search/nearest_one.cpp
  search/nearest_search.cpp
  search/pair_cutoffs.cpp
  search/pair_filter.cpp
  search/partner_table.cpp
  search/point_search.cpp
  search/radius_block.cpp
  search/radius_search.cpp
  search/scene.cpp
  search/snapshot.cpp
  search/tag_sort.cpp
  search/tile.cpp
  sinks/counts_sink.cpp
  sinks/csr_writer.cpp
  sinks/digest.cpp
  sinks/nearest_sinks.cpp
  sinks/rows_sink.cpp
  sinks/summary_sink.cpp
  sinks/visitor_sink.cpp
  api/batch_search.cpp
  api/engine.cpp
  api/grid.cpp
  api/runtime.cpp
  api/searcher.cpp
  api/verlet.cpp)
add_library(nearcell::nearcell ALIAS nearcell)
# Highway includes this file again for each instruction set.
set_source_files_properties(../kernels/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
nearcell_configure(nearcell)
set_target_properties(nearcell PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(nearcell PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(nearcell PRIVATE hwy::hwy $<BUILD_INTERFACE:Eigen3::Eigen> ${CMAKE_DL_LIBS})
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

# This serves the command, the tests and the benchmark, and is built only for them.
add_library(nearcell_workloads STATIC EXCLUDE_FROM_ALL workloads/workloads.cpp)
nearcell_configure(nearcell_workloads)
target_link_libraries(nearcell_workloads PUBLIC nearcell)

if(NEARCELL_BUILD_CLI)
  add_subdirectory(io)
  add_subdirectory(cli)
endif()
