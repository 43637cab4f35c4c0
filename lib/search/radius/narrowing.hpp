// Cuts a tile down to blocks small enough for a kernel.
//
// The queries are split across their longest side, and the candidates compressed to those near each
// part, until few queries are left. That follows the density wherever it goes, with no cell width
// to choose. Compressing costs far more than splitting, so each step splits twice.
#pragma once

#include <algorithm>
#include <bit>

#include "search/radius/tile.hpp"

namespace nearcell {

/// Calls finish(block, frame) for blocks that between them hold each query of a tile once. `finish`
/// may overwrite the block's candidates.
template <class Finish>
class Narrowing {
 public:
  Narrowing(const Tile& tile, bool trims_half, std::size_t rows_per_group,
            const kernels::Kernels& kernels, Arena& scratch, const Finish& finish)
      : tile_(tile),
        trims_half_(trims_half),
        rows_per_group_(rows_per_group),
        kernels_(kernels),
        scratch_(scratch),
        finish_(finish) {}

  void run() { descend(tile_.whole(), tile_.frame()); }

 private:
  static constexpr std::size_t kBlockQueries = 40;
  static constexpr std::size_t kFewCandidates = 256;

  void descend(Block block, TileFrame frame) {
    for (;;) {
      if (frame.too_coarse_for(block.box)) frame = tile_.refit(block, scratch_);
      if (!worth_splitting(block, frame)) break;
      const Arena::Scope scope(scratch_);
      std::array<Block, 4> parts;
      parts[0] = block;
      std::size_t count = 2;
      split(parts[0], parts[1]);
      for (std::size_t half = 0; half < 2; ++half) {
        if (worth_splitting(parts[half], frame)) split(parts[half], parts[count++]);
      }

      // The largest part takes over this block's memory, which keeps the recursion shallow.
      const auto queries = [](const Block& part) { return part.queries.size; };
      const Block& largest = *std::ranges::max_element(std::span(parts).first(count), {}, queries);
      const Cloud near =
          take_cloud(scratch_, block.candidates.size, block.candidates.squared_reach != nullptr);
      for (Block& part : std::span(parts).first(count)) {
        if (&part == &largest) continue;
        part.candidates = near;
        kernels_.narrow(wanted_by(part, block), frame.around(part.box), part.candidates);
        descend(part, frame);
      }
      block.box = largest.box;
      kernels_.narrow(wanted_by(largest, block), frame.around(block.box), block.candidates);
      move_queries(largest.queries, block.queries);
    }
    if (rows_per_group_ > 0) order_in_groups(block);
    finish_(block, frame);
  }

  void order_in_groups(Block lower) {
    if (lower.queries.size <= rows_per_group_) return;
    const Arena::Scope scope(scratch_);
    Block upper;
    split(lower, upper);
    order_in_groups(lower);
    order_in_groups(upper);
    Cloud behind = lower.queries.slice(lower.queries.size, 0);
    move_queries(upper.queries, behind);
  }

  /// A half list has no use for the candidates that come before all of a part's queries. Where the
  /// caller's order follows space, those are many.
  [[nodiscard]] Cloud wanted_by(const Block& part, const Block& whole) const {
    const Cloud& all = whole.candidates;
    if (!trims_half_) return all;
    const std::uint32_t first = tile_.own_tag(kernels_.least_tag(part.queries));
    std::size_t skipped = 0;
    for (std::size_t step = std::bit_floor(all.size); step >= kernels::kPadding; step /= 2)
      skipped +=
          skipped + step < all.size && tile_.tag_of(all.tag[skipped + step]) <= first ? step : 0;
    return all.slice(skipped, all.size - skipped);
  }

  static bool worth_splitting(const Block& block, const TileFrame& frame) {
    const float side = longest_side(block.box);
    if (side <= frame.least_reach() / 16 || block.candidates.size == 0) return false;
    return block.queries.size > kBlockQueries ||
           (block.candidates.size > kFewCandidates && side > 4 * frame.mean_reach());
  }

  /// Both parts get queries, since the box is tight and its side spans several floats.
  void split(Block& lower, Block& upper) {
    const std::size_t axis = largest_axis(sides(lower.box));
    const float low = lower.box.low[axis];
    const float high = lower.box.high[axis];
    const std::size_t size = lower.queries.size;
    const float* keys = lower.queries.axis[axis];
    float plane = middle(lower.box)[axis] < high ? middle(lower.box)[axis] : low;
    if (rows_per_group_ > 0 && size > rows_per_group_) {
      auto* by_count = scratch_.take<float>(size);
      plane = kernels_.select_plane(
          keys, size, low, high, divide_up(size, rows_per_group_) / 2 * rows_per_group_, by_count);
      keys = by_count;
    }
    upper.queries = take_cloud(scratch_, size);
    upper.candidates = lower.candidates;
    kernels_.partition(lower.queries, keys, plane, upper.queries, lower.box, upper.box);
  }

  void move_queries(const Cloud& from, Cloud& to) const {
    to.size = from.size;
    if (from.tag == to.tag) return;
    const std::size_t padded = from.size + kernels::kPadding;
    for (std::size_t c = 0; c < 3; ++c) std::copy_n(from.axis[c], padded, to.axis[c]);
    std::copy_n(from.tag, padded, to.tag);
  }

  const Tile& tile_;
  bool trims_half_;
  std::size_t rows_per_group_;
  const kernels::Kernels& kernels_;
  Arena& scratch_;
  const Finish& finish_;
};

}  // namespace nearcell
