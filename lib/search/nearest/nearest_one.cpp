#include "search/nearest/nearest_one.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "search/tag_sort.hpp"

namespace nearcell {

NearestOne::NearestOne(const NearestGoal& goal, std::uint32_t row, const Vec3& wrapped_query,
                       Arena& scratch)
    : goal_(goal),
      scratch_(scratch),
      stop_(goal.stop),
      query_(wrapped_query),
      seen_(wrapped_query),
      reach_(goal.bounds.widen(goal.farthest_of(row))),
      next_shrink_(goal.wanted) {}

NearestOne::NearestOne(const NearestGoal& goal, const Vec3& center, double spread, Arena& scratch)
    : NearestOne(goal, 0, center, scratch) {
  spread_ = spread;
  reach_ = goal.bounds.widen(goal.bounds.widen(goal.farthest) + spread);
}

void NearestOne::traverse(const Descent* home) {
  if (goal_.wanted == 0) return;
  const Node& root = goal_.points.root();
  const auto search = [&](const Box& seen) {
    if (home != nullptr && is_zero(image_)) return home->traverse(seen, *this);
    traverse_nearest_first(root, seen, *this);
  };
  if (!goal_.points.lattice().is_periodic()) return search({query_, query_});
  traverse_images(goal_.points.lattice(), goal_.bounds.images, root, {query_, query_}, *this,
                  search);
}

void NearestOne::enter(const Image& image) {
  seen_ = seen_from(image, {query_, query_}).low;
  image_ = to_periods(image.periods);
  any_image_ |= !is_zero(image_);
}

void NearestOne::visit(const Node& node) {
  ++nodes_;
  scan(node.begin, goal_.end_of_wanted(node));
}

void NearestOne::scan(std::size_t begin, std::size_t end) {
  constexpr std::size_t kStep = 128;
  std::array<double, kStep + kernels::kPadding> squared;
  std::array<std::uint32_t, kStep + kernels::kPadding> near;
  tests_ += end - begin;
  stop_.after(end - begin);
  for (; begin < end; begin += kStep) {
    const auto points = goal_.points.columns(begin, std::min(end, begin + kStep));
    const auto list_near = [&] {
      return goal_.kernels.list_points(points, {seen_, seen_}, reach_ * reach_, 0, near.data(),
                                       squared.data());
    };
    std::size_t count = list_near();
    // Most of the first leaf is soon dropped, and that is far quicker in vectors.
    if (count >= kernels::kPadding && goal_.wanted <= kernels::kPadding) {
      limit_reach(goal_.kernels.bound_least({squared.data(), points.size}, goal_.wanted));
      count = list_near();
    }
    if (count == 0) continue;
    if (size_ + count > capacity_) {
      require_room_for_row(size_);
      capacity_ = 2 * (size_ + kStep);
      found_ = std::copy_n(found_, size_, scratch_.take<Found>(capacity_)) - size_;
      spare_ = scratch_.take<Found>(capacity_);
    }
    std::transform(near.data(), near.data() + count, found_ + size_,
                   [&, image = image_](std::uint32_t k) {
                     return Found{squared[k], static_cast<std::uint32_t>(begin + k), image};
                   });
    size_ += count;
    if (size_ >= next_shrink_) shrink();
  }
}

void NearestOne::forget_image() {
  const auto in_image = [&](const Found& found) { return found.image == image_; };
  size_ = static_cast<std::size_t>(std::remove_if(found_, found_ + size_, in_image) - found_);
  next_shrink_ = goal_.wanted;
}

/// Puts the points nearly in order, by the leading bits of their distances.
void NearestOne::rank() {
  if (size_ <= 1) return;
  const Arena::Scope scope(scratch_);
  const auto leading = [&](std::size_t k) {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(found_[k].squared) >> 32);
  };
  auto* keys = scratch_.take<std::uint32_t>(size_);
  const bool is_few = size_ <= kMaxRanked;
  for (std::uint32_t k = 0; k < size_; ++k)
    keys[k] = is_few ? leading(k) / kMaxRanked * kMaxRanked + k : leading(k);
  const std::uint32_t* slots =
      order_of({keys, size_}, is_few, std::size_t{1} << 31, goal_.kernels, scratch_, stop_);
  stop_.for_each(size_, [&](std::size_t k) { spare_[k] = found_[slots[k]]; });
  std::swap(found_, spare_);
}

/// Given that the wanted number of points are within this squared distance.
void NearestOne::limit_reach(double squared) {
  // No wanted entry is longer than that widened once, and a point with so short an entry is no
  // farther away than that widened again.
  double reach = goal_.bounds.widen(goal_.bounds.widen(std::sqrt(squared)));
  if (spread_ > 0) {
    // Of the box around all points, take the nearest spot, a gap g away. A point p at the distance
    // d lies within w(p) = sqrt(d^2 - g^2) of it. For p to be nearer than s to any of the queries,
    // w(p)^2 - w(s)^2 must be at most 2 spread |p - s|, so w(p) at most w(s) + 2 spread.
    const double gap = squared_gap(goal_.points.root().box, {query_, query_});
    const double rounding =
        4 * SearchBounds::kRoundingError * (reach + spread_) * (reach + spread_);
    const double width = std::sqrt(std::max(reach * reach - gap, 0.0) + rounding) + 2 * spread_;
    reach = goal_.bounds.widen(std::sqrt(gap + width * width));
  }
  reach_ = std::min(reach_, reach);
}

void NearestOne::shrink() {
  rank();
  const std::span all(found_, size_);
  double farthest = std::ranges::max(all.first(goal_.wanted), {}, &Found::squared).squared;
  // Seen from far away, all distances have the same leading bits.
  const auto is_nearer = [&](const Found& found) { return found.squared < farthest; };
  if (std::ranges::any_of(all.subspan(goal_.wanted), is_nearer)) {
    std::ranges::nth_element(found_, found_ + goal_.wanted - 1, found_ + size_, {},
                             &Found::squared);
    farthest = found_[goal_.wanted - 1].squared;
  }
  limit_reach(farthest);
  std::size_t kept = goal_.wanted;
  for (const Found& found : all.subspan(kept)) {
    if (found.squared <= reach_ * reach_) found_[kept++] = found;
  }
  size_ = kept;
  next_shrink_ = size_ + (size_ > kMaxRanked ? size_ : size_ / 3 + 1);
}

std::size_t NearestOne::finish() {
  if (size_ > goal_.wanted) shrink();
  if (!std::ranges::is_sorted(found_, found_ + size_, {}, &Found::squared)) rank();
  return size_;
}

NearestRow NearestOne::decide(const Query& query) {
  finish();
  Reranker reranker(goal_.points, goal_.kernels, size_, goal_.rules.vectors, scratch_);
  reranker.measure(
      std::span<const Query, 1>(&query, 1), any_image_,
      [&](std::size_t k) {
        stop_.after(1);
        return found_[k].position;
      },
      [&](std::size_t k) { return found_[k].image; });
  return reranker.decide(goal_, 0, size_);
}

}  // namespace nearcell
