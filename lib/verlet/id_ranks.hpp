#pragma once

#include "geometry/attributes.hpp"
#include "parallel/key_order.hpp"
#include "results/row_order.hpp"

namespace nearcell {

/// The order of points by id, and among the ghosts of one point by image.
class IdRanks {
 public:
  /// By index if they have no ids. It lasts until the next call.
  RowOrder order_of(const Points& points, Team& team) {
    const Attributes& set = attributes_of(points);
    if (!set.ids) return {};
    const std::size_t size = points.size();
    std::span<const std::uint32_t> order;
    if (set.images) {
      const std::span keys = keys_.sized(size);
      const auto for_points = [&](const auto& body) {
        team.for_ranges(size, [&](std::size_t k, std::size_t end) {
          for (; k < end; ++k) body(k);
        });
      };
      for_points([&](std::size_t i) {
        const auto [a, b, c] = (*set.images)[i];
        keys[i] = (std::int64_t{a} * kImageRange + b) * kImageRange + c;
      });
      const std::span by_image = image_order_.of(keys, team);
      for_points([&](std::size_t k) { keys[k] = (*set.ids)[by_image[k]]; });
      const std::span by_id = id_order_.of(keys, team);
      const std::span both = points_.sized(size);
      for_points([&](std::size_t k) { both[k] = by_image[by_id[k]]; });
      order = both;
    } else {
      order = id_order_.of(*set.ids, team);
      if (id_order_.was_sorted()) return {};
    }
    std::uint32_t* ranks = ranks_.reserve(size);
    team.for_ranges(size, [&](std::size_t k, std::size_t end) {
      for (; k < end; ++k) ranks[order[k]] = static_cast<std::uint32_t>(k);
    });
    return RowOrder::by_rank(ranks, order.data(), 0);
  }

 private:
  static constexpr std::int64_t kImageRange = 1 << 15;

  KeyOrder image_order_;
  KeyOrder id_order_;
  Buffer<std::int64_t> keys_;
  Buffer<std::uint32_t> points_;
  Buffer<std::uint32_t> ranks_;
};

}  // namespace nearcell
