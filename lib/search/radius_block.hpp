// The last step of a radius search: from a narrowed block to exact rows.
#pragma once

#include "search/pair_filter.hpp"
#include "search/sink.hpp"
#include "search/tile.hpp"

namespace nearcell {

/// Which of the entries at or within the cutoff are kept.
struct RadiusRules {
  bool half = false;
  bool inclusive = false;
  bool include_self = false;
  PairFilter* filter = nullptr;
};

/// Finds the rows of a tile's blocks, and hands them to the sink.
struct RadiusBlocks {
  const Scene& scene;
  const RadiusRules& rules;
  const Demand& demand;
  const Tile& tile;
  Sink& sink;
  const Team& team;
  Worker& worker;

  /// Returns the number of entries. Overwrites the block's candidates.
  [[nodiscard]] std::size_t search(const Block& block, const Frame& frame) const;

 private:
  void search_rows(const kernels::DistanceTest& test, Hits& hits) const;
  void settle_doubts(const kernels::DistanceTest& test, std::uint64_t doubtful,
                     const kernels::BitMatrix& bits) const;
};

}  // namespace nearcell
