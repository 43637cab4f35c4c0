// Single queries, which enter the index through its cell table.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "index/cell_table.hpp"
#include "nearcell/grid.hpp"
#include "search/nearest/reranking.hpp"

namespace nearcell {

struct GridView {
  const Index& index;
  const CellTable& table;
  const kernels::Kernels& kernels;
};

/// Results live in the scratch. Bad queries throw InputError.
class PointSearch {
 public:
  /// `counters` may be null.
  PointSearch(const GridView& grid, Arena& scratch, WorkCounters* counters)
      : grid_(grid), scratch_(scratch), counters_(counters) {}

  std::span<const Neighbor> within(const Vec3& point, double radius, bool inclusive);
  std::span<const Neighbor> nearest(const Vec3& point, NearestRules rules);
  /// `number` names the box in errors.
  std::span<const std::uint32_t> in_box(const Box& box, std::size_t number);

 private:
  struct Located {
    Query query;
    Spread spread;  ///< Its box is the wrapped point.
  };

  [[nodiscard]] Located locate(const Vec3& point) const;
  std::span<const Neighbor> to_neighbors(const NearestRow& row);

  GridView grid_;
  Arena& scratch_;
  WorkCounters* counters_;
};

}  // namespace nearcell
