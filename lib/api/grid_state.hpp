#pragma once

#include "api/runtime.hpp"
#include "grid/cell_table.hpp"
#include "grid/cost_model.hpp"
#include "nearcell/grid.hpp"
#include "search/point_search.hpp"

namespace nearcell {

struct Grid::State {
  explicit State(const Settings& settings) : runtime(settings) {}

  void build(const Points& given, const GridOptions& options);

  [[nodiscard]] Target target() const { return {index, table, runtime.kernels}; }

  Team& team() {
    runtime.team.assemble(points.size() > Runtime::kFewPoints);
    return runtime.team;
  }

  Runtime runtime;
  Buffer<Vec3> coordinates;
  Points points;  ///< A view of the coordinates.
  WrappedPoints sampler;
  CostModel model;
  Index index;
  CellTable table;
  Buffer<std::byte> unsorted;  ///< Scratch for reordering.
};

const Grid::State& state_of(const Grid& grid);

}  // namespace nearcell
