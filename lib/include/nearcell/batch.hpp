// Many separate systems, searched in one call.
#pragma once

#include <cstdint>
#include <span>

#include "nearcell/cell.hpp"
#include "nearcell/points.hpp"

namespace nearcell {

/// Borrows its arrays. The result is that of each system in turn, with indices that count through
/// the whole batch. No entry joins two systems.
struct Batch {
  /// The points of one system after another.
  Points points{};
  /// System s is the points from systems[s] up to systems[s + 1].
  std::span<const std::int64_t> systems{};

  // One for each system. Where there are none, the search's options apply to all systems.
  std::span<const Cell> cells{};
  std::span<const Periodic> periodic{};

  /// Like `systems`, for the queries if the options give any.
  std::span<const std::int64_t> query_systems{};
};

}  // namespace nearcell
