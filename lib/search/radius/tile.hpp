// A tile: the queries of one node, and every image of a point that may be near one of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "search/radius/radius_context.hpp"
#include "search/radius/tile_frame.hpp"

namespace nearcell {

/// More might fit in a tag, but the table should not be a path that only huge inputs take.
inline constexpr std::size_t kMaxPackedImages = 256;

/// Queries, and the candidates that are left for them.
struct Block {
  Cloud queries;
  FloatBox box;  ///< Of the queries.
  Cloud candidates;
};

/// What the traversal finds near a node of one class of queries, before any point is looked at.
struct Surroundings {
  Surroundings(const RadiusContext& context, const Node& node, std::size_t query_class,
               StopCheck& stop);

  PairCutoffs::Bounds bounds;
  std::size_t points = 0;
  std::size_t images = 0;
  std::array<std::uint32_t, kMaxPackedImages> codes;  ///< Of the first of those.
  std::size_t end = 0;                                ///< Of the points' sorted positions.
  CutoffSpread cutoffs;  ///< Of those bounds, for the classes that are near.
};

/// The candidates are sorted once, into the order of a row. Everything after that keeps their
/// order, so rows need no sorting.
///
/// Candidates' tags ascend, and name a point's key and its image. Where both fit, they are packed
/// into the tag, so that a block needs no look-ups. Otherwise the tag is a position in a table.
///
/// A tile that lists its *sites* has positions in that list in its clouds, where the tags would be.
/// That list is in the order of the index, so a block's sites are close together.
class Tile {
 public:
  /// Lives in the worker's scratch. There must be points near, and `near` must outlive it.
  Tile(const RadiusContext& context, const RowOrder& order, const Node& node,
       const Surroundings& near, bool lists_sites, Worker& worker);

  [[nodiscard]] const TileFrame& frame() const { return frame_; }
  [[nodiscard]] const Block& whole() const { return whole_; }

  /// Converts a block afresh, from the doubles, into a frame fitted to its queries.
  [[nodiscard]] TileFrame refit(Block& block, Arena& scratch) const;

  /// Empty unless it lists them.
  [[nodiscard]] const SiteList& sites() const { return sites_; }
  /// The tag of a candidate, from what its cloud holds.
  [[nodiscard]] std::uint32_t tag_of(std::uint32_t held) const {
    return site_tags_ != nullptr ? site_tags_[held] : held;
  }
  /// The same candidates with their tags. Lives in `scratch`.
  [[nodiscard]] Cloud with_tags(Cloud candidates, Arena& scratch) const;

  // These read tags. Their results live as long as the tags and the scratch.
  [[nodiscard]] const std::uint32_t* rows(const Cloud& queries, Arena& scratch) const;
  [[nodiscard]] const std::uint32_t* indices(std::span<const std::uint32_t> tags,
                                             Arena& scratch) const;
  [[nodiscard]] const std::uint32_t* images(std::span<const std::uint32_t> tags,
                                            Arena& scratch) const;

  /// Where the queries are the points: the tag that a query has as a candidate in the home cell.
  [[nodiscard]] std::uint32_t own_tag(std::uint32_t query_tag) const {
    const std::uint32_t key =
        order_.is_any() ? query_tag : order_.key_of(context_.input.shape.first_row + query_tag);
    return table_.empty() ? key << key_shift_ | home_ << image_shift_
                          : find_in_table({key, context_.images.home()});
  }

  /// Where rows are in order: the tags of a point's images are the first that are at least this.
  [[nodiscard]] std::uint32_t first_tag(std::uint32_t index) const {
    const std::uint32_t key = order_.key_of(index);
    return table_.empty() ? key << key_shift_ : find_in_table({key, 0});
  }

 private:
  using Candidate = std::pair<std::uint32_t, std::uint32_t>;  // Its key and its image.

  /// A query's tag is its row, unless it must tell the sorted position of the row's own point.
  [[nodiscard]] bool tags_queries_by_position() const {
    return order_.is_any() && !context_.input.has_separate_queries;
  }
  void gather(const Index& index, const Node& from, const Vec3& image_offset, double cutoff,
              const kernels::Tagging& tagging, Cloud& out) const;
  void gather_candidates(const Node& node, bool lists_sites, Worker& worker);
  void gather_by_image(const Node& node, std::uint32_t* image_of_each, Cloud& found,
                       Worker& worker) const;
  [[nodiscard]] std::span<const std::uint32_t> points_with_many_images(const Node& node,
                                                                       Arena& scratch) const;
  void gather_by_point(std::span<const std::uint32_t> positions, Cloud& found,
                       Worker& worker) const;
  [[nodiscard]] std::uint32_t find_in_table(const Candidate& candidate) const;
  [[nodiscard]] TileFrame frame_for(const Box& box) const;
  void set_reaches(const Cloud& candidates, const TileFrame& frame, Arena& scratch) const;

  const RadiusContext& context_;
  const Surroundings& near_;
  RowOrder order_;
  TileFrame frame_;
  Block whole_{};

  // A packed tag has two fields: the key, and a position in the list of this tile's images. In any
  // order the image is the higher one, since the traversal finds one image after another.
  unsigned key_shift_ = 0;
  unsigned image_shift_ = 0;
  std::uint32_t key_mask_ = 0;
  std::uint32_t image_mask_ = 0;

  std::uint32_t home_ = 0;

  std::span<const Candidate> table_;
  SiteList sites_{};
  const std::uint32_t* site_tags_ = nullptr;
};

}  // namespace nearcell
