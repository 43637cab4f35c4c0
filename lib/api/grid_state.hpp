#pragma once

#include "api/engine.hpp"
#include "index/cell_table.hpp"
#include "index/cost_model.hpp"
#include "nearcell/grid.hpp"
#include "search/single/point_search.hpp"

namespace nearcell {

struct Grid::State {
  explicit State(const Settings& settings)
      : team(settings), kernels(kernels_named(settings.simd)) {}

  void build(const Points& given, const GridOptions& options);

  [[nodiscard]] GridView view() const { return {index, table, kernels}; }

  Team team;
  const kernels::Kernels& kernels;
  Buffer<Vec3> coordinates;
  Points points;  ///< A view of the coordinates.
  WrappedPoints sampler;
  CostModel model;
  double usual_radius = 0;
  Index index;
  CellTable table;
  Buffer<std::byte> unsorted;  ///< Scratch for reordering.
};

const Grid::State& state_of(const Grid& grid);

}  // namespace nearcell
