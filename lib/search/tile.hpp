// A tile: the queries of one node, and every image of a point that may be near one of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "base/arena.hpp"
#include "search/frame.hpp"
#include "search/scene.hpp"

namespace nearcell {

using kernels::Cloud;

/// An empty cloud with room for `capacity` points.
inline Cloud take_cloud(Arena& scratch, std::size_t capacity, bool own_reach = false) {
  static_assert(Arena::kPadding >= kernels::kPadding);
  const auto axis = [&] { return scratch.take<float>(capacity); };
  return {{axis(), axis(), axis()},
          scratch.take<std::uint32_t>(capacity),
          0,
          own_reach ? axis() : nullptr};
}

/// Queries, and the candidates that are left for them.
struct Block {
  Cloud queries;
  FloatBox box;  ///< Of the queries.
  Cloud candidates;
};

/// What the walk finds near a node of one class of queries, before any point is looked at.
struct Surroundings {
  Surroundings(const Scene& scene, const Node& node, std::size_t query_class, StopCheck& stop);

  PairCutoffs::Bounds bounds;
  std::size_t points = 0;
  std::size_t images = 0;
  bool needs_keys = false;  ///< Whether the order of those points by key may not be that by index.
  CutoffSpread cutoffs;     ///< Of those bounds, for the classes that are near.
};

/// The candidates are sorted once, into the order of a row: by index, then by shift. Everything
/// after that keeps their order, so rows need no sorting.
///
/// A query's tag is its row. Candidates' tags ascend, and name an index and an image. Where both
/// fit, they are packed into the tag, so that a block needs no look-ups. Otherwise the tag is a
/// place in a table. Where the order is by keys, they stand in for the indices in the tags.
class Tile {
 public:
  /// Lives in the worker's scratch. There must be points near, and `near` must outlive it.
  Tile(const Scene& scene, const Node& node, const Surroundings& near, Worker& worker);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Block& whole() const { return whole_; }

  /// Places a block afresh, from the doubles, in a frame fitted to its queries.
  [[nodiscard]] Frame refit(Block& block, Arena& scratch) const;

  // These read candidates' tags. Their results live as long as `tags` and the scratch.

  [[nodiscard]] const std::uint32_t* indices(std::span<const std::uint32_t> tags,
                                             Arena& scratch) const;
  [[nodiscard]] const std::uint32_t* images(std::span<const std::uint32_t> tags,
                                            Arena& scratch) const;

  /// Where the queries are the points, the tag of a row's own point in the home cell.
  [[nodiscard]] std::uint32_t own_tag(std::uint32_t row) const {
    const std::uint32_t index = key_of(scene_.first_row() + row);
    return table_.empty() ? (index << image_bits_) | home_
                          : find_in_table({index, scene_.images().home()});
  }

  /// The tags of a point's images are the first that are at least this.
  [[nodiscard]] std::uint32_t first_tag(std::uint32_t index) const {
    return table_.empty() ? key_of(index) << image_bits_ : find_in_table({key_of(index), 0});
  }

 private:
  using Candidate = std::pair<std::uint32_t, std::uint32_t>;  // Its index and its image.

  [[nodiscard]] std::uint32_t key_of(std::uint32_t index) const {
    return near_.needs_keys ? scene_.keys().of_points[index] : index;
  }
  [[nodiscard]] std::uint32_t find_in_table(const Candidate& candidate) const;
  [[nodiscard]] Frame frame_for(const Box& box) const;
  void set_reaches(const Cloud& candidates, const Frame& frame, Arena& scratch) const;

  const Scene& scene_;
  const Surroundings& near_;
  Frame frame_;
  Block whole_{};
  // A packed tag is the index, and below it a place in the list of this tile's images.
  unsigned image_bits_ = 0;
  const std::uint32_t* images_ = nullptr;
  std::uint32_t home_ = 0;
  std::span<const Candidate> table_;
};

}  // namespace nearcell
