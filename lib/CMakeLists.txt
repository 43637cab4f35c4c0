nearcell_require(hwy libhwy-dev)
nearcell_require(Eigen3 libeigen3-dev NO_MODULE)

add_library(nearcell
  ../kernels/kernels.cpp
  base/arena.cpp
  base/buffer.cpp
  base/control_groups.cpp
  base/limits.cpp
  base/pool.cpp
  base/process_memory.cpp
  parallel/affinity.cpp
  parallel/executors.cpp
  parallel/team.cpp
  parallel/thread_pool.cpp
  geometry/attributes.cpp
  geometry/images.cpp
  geometry/lattice.cpp
  geometry/pair_evaluator.cpp
  index/cell_table.cpp
  index/cost_model.cpp
  index/index.cpp
  index/morton_grid.cpp
  index/morton_sort.cpp
  index/wrapped_points.cpp
  results/budget.cpp
  results/csr_writer.cpp
  results/digest.cpp
  results/kept_hits.cpp
  results/nearest_sinks.cpp
  results/rows_sink.cpp
  results/summary_sink.cpp
  results/visitor_sink.cpp
  search/nearest/candidate_cache.cpp
  search/nearest/double_search.cpp
  search/nearest/nearest_block.cpp
  search/nearest/nearest_one.cpp
  search/nearest/nearest_search.cpp
  search/nearest/reranking.cpp
  search/radius/block_cutoffs.cpp
  search/radius/block_search.cpp
  search/radius/estimate.cpp
  search/radius/radius_search.cpp
  search/radius/tile.cpp
  search/radius/tile_gather.cpp
  search/rules/cutoff.cpp
  search/rules/pair_cutoffs.cpp
  search/rules/pair_filter.cpp
  search/rules/partner_table.cpp
  search/search_bounds.cpp
  search/search_context.cpp
  search/single/box_search.cpp
  search/single/point_search.cpp
  search/tag_sort.cpp
  verlet/pair_history.cpp
  verlet/periodic_copies.cpp
  verlet/snapshot.cpp
  api/batch_search.cpp
  api/engine.cpp
  api/grid.cpp
  api/pair_blocks.cpp
  api/searcher.cpp
  api/site_search.cpp
  api/stream.cpp
  api/verlet.cpp
  api/verlet_rows.cpp)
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
