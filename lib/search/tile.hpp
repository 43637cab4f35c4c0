// A tile: the queries of one node, and every image of a point that may be near one of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arena.hpp"
#include "search/frame.hpp"
#include "search/scene.hpp"

namespace nearcell {

using kernels::Cloud;

/// An empty cloud with room for `capacity` points.
inline Cloud take_cloud(Arena& scratch, std::size_t capacity) {
  static_assert(Arena::kPadding >= kernels::kPadding);
  return {
      {scratch.take<float>(capacity), scratch.take<float>(capacity), scratch.take<float>(capacity)},
      scratch.take<std::uint32_t>(capacity),
      0};
}

/// Queries, and the candidates that are left for them.
struct Block {
  Cloud queries;
  FloatBox box;  ///< Of the queries.
  Cloud candidates;
};

/// The candidates are sorted once, into the order of a row: by index, then by shift. Everything
/// after that keeps their order, so rows need no sorting. A candidate's tag is its *slot*, its
/// place in that order. A query's tag is its place in the node.
class Tile {
 public:
  /// At most how many candidates the tile of `node` has.
  static std::size_t most_candidates(const Scene& scene, const Node& node);

  /// Lives in `scratch`.
  Tile(const Scene& scene, const Node& node, std::size_t most_candidates, Arena& scratch);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Block& whole() const { return whole_; }

  /// Places a block afresh, from the doubles, in a frame fitted to its queries.
  [[nodiscard]] Frame refit(Block& block) const;

  /// The caller's number for a query.
  [[nodiscard]] std::uint32_t row(std::uint32_t query) const { return rows_[query]; }
  /// Where the queries are the points, the slot of a query's own point in the home cell.
  [[nodiscard]] std::uint32_t own_slot(std::uint32_t query) const { return own_slots_[query]; }

  /// The caller's number for a candidate.
  [[nodiscard]] std::uint32_t index(std::uint32_t slot) const { return sorted_[slot].index; }
  [[nodiscard]] std::uint32_t image(std::uint32_t slot) const {
    return images_[sorted_[slot].arrival];
  }

  struct Key {
    std::uint32_t index;
    std::uint32_t arrival;  ///< Its place in the order in which the walk found the candidates.
  };

 private:
  const Scene& scene_;
  const Node& node_;
  Frame frame_;
  Block whole_{};
  const std::uint32_t* rows_;
  const std::uint32_t* own_slots_ = nullptr;
  const Key* sorted_ = nullptr;
  // By arrival.
  const std::uint32_t* positions_ = nullptr;
  const std::uint32_t* images_ = nullptr;
};

}  // namespace nearcell
