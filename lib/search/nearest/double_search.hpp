// The nearest entries of the queries that blocks of floats serve badly: sparse, coincident or far
// ones.
#pragma once

#include <span>

#include "search/nearest/reranking.hpp"

namespace nearcell {

/// Queries are given by their sorted positions, and their rows go to the sink.
struct DoubleSearch {
  const Index& queries;
  const NearestGoal& goal;
  NearestSink& sink;
  Worker& worker;

  [[nodiscard]] Box box_of(std::span<const std::uint32_t> positions) const;

  /// For up to kQueryLanes of them.
  void one_by_one(std::span<const std::uint32_t> positions) const;

  /// From far away in open space, neighbouring queries have much the same nearest, and can share
  /// one traversal. Returns false, with no row sent, if they have more than `most` between them.
  [[nodiscard]] bool from_afar(std::span<const std::uint32_t> positions, std::size_t most) const;
};

}  // namespace nearcell
