// The last step of a radius search: from a narrowed block to exact rows.
#pragma once

#include "search/rules/pair_filter.hpp"

namespace nearcell {

/// Finds the rows of a tile's blocks, and hands them to the sink.
struct BlockSearch {
  const RadiusContext& context;
  const PairGeometry& geometry;
  PairFilter& filter;
  const Requirements& requirements;
  const Tile& tile;
  TileSites* sites;  ///< If the sink requires them.
  Sink& sink;
  Worker& worker;

  /// Returns the number of entries. Overwrites the block's candidates.
  [[nodiscard]] std::size_t search(const Block& block, const TileFrame& frame) const;

 private:
  void search_rows(const kernels::DistanceTest& test, Hits& hits) const;
  void decide_borderline(const kernels::DistanceTest& test, std::uint64_t borderline,
                         const Hits& hits) const;
};

}  // namespace nearcell
