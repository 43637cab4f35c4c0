#include "search/nearest_one.hpp"

#include <algorithm>
#include <cmath>

#include "grid/outward_walk.hpp"

namespace nearcell {

namespace {

/// Up to this many are kept in order as they come, which tightens the reach at once. More are
/// gathered and cut down now and then, which is linear.
constexpr std::size_t kKeptInOrder = 128;

}  // namespace

NearestOne::NearestOne(const NearestGoal& goal, const Vec3& wrapped_query, Arena& scratch)
    : goal_(goal),
      scratch_(scratch),
      query_(wrapped_query),
      reach_(goal.horizon.widen(goal.rules.max_distance)),
      capacity_(std::min<std::size_t>(2 * goal.wanted + 16, 1 << 16)) {
  found_ = scratch.take<Found>(capacity_);
}

void NearestOne::enter(const Image& image) {
  seen_ = seen_from(image, {query_, query_}).low;
  image_ = to_periods(image.periods);
  any_image_ |= image_ != Periods{};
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
  for (; begin < end; begin += kStep) {
    const std::size_t count =
        goal_.kernels.list_points(goal_.points.columns(begin, std::min(end, begin + kStep)),
                                  {seen_, seen_}, reach_ * reach_, 0, near.data(), squared.data());
    for (const std::uint32_t k : std::span(near).first(count)) {
      if (squared[k] <= reach_ * reach_)
        keep({squared[k], static_cast<std::uint32_t>(begin + k), image_});
    }
  }
}

void NearestOne::forget_image() {
  const auto in_image = [&](const Found& found) { return found.image == image_; };
  size_ = static_cast<std::size_t>(std::remove_if(found_, found_ + size_, in_image) - found_);
  std::ranges::sort(found_, found_ + size_, {}, &Found::squared);
}

void NearestOne::keep(const Found& found) {
  if (size_ == capacity_) {
    shrink();
    if (2 * size_ > capacity_) {
      capacity_ *= 2;
      found_ = std::copy_n(found_, size_, scratch_.take<Found>(capacity_)) - size_;
    }
  }
  std::size_t place = size_++;
  if (goal_.wanted > kKeptInOrder) {
    found_[place] = found;
    if (size_ == goal_.wanted) shrink();
    return;
  }
  // Past the wanted ones, order does not matter.
  if (place >= goal_.wanted) {
    const Found& last = found_[goal_.wanted - 1];
    const bool is_nearer = found.squared < last.squared;
    found_[place] = is_nearer ? last : found;
    if (!is_nearer) return;
    place = goal_.wanted - 1;
  }
  for (; place > 0 && found.squared < found_[place - 1].squared; --place)
    found_[place] = found_[place - 1];
  found_[place] = found;
  if (size_ >= goal_.wanted) tighten();
}

/// Once the last of the wanted ones is in its place. Its entry is no longer than its distance
/// widened once, and a point with so short an entry is no farther away than that widened again.
void NearestOne::tighten() {
  const double last = std::sqrt(found_[goal_.wanted - 1].squared);
  reach_ = std::min(reach_, goal_.horizon.widen(goal_.horizon.widen(last)));
}

void NearestOne::shrink() {
  if (size_ < goal_.wanted) return;
  if (goal_.wanted > kKeptInOrder) {
    std::ranges::nth_element(found_, found_ + goal_.wanted - 1, found_ + size_, {},
                             &Found::squared);
    tighten();
  }
  const auto too_far = [&](const Found& found) { return found.squared > reach_ * reach_; };
  size_ = static_cast<std::size_t>(std::remove_if(found_ + goal_.wanted, found_ + size_, too_far) -
                                   found_);
}

NearestRow NearestOne::decide(const Query& query) {
  shrink();
  if (goal_.wanted > kKeptInOrder) std::ranges::sort(found_, found_ + size_, {}, &Found::squared);
  Contenders contenders(goal_.points, goal_.kernels, size_, goal_.rules.vectors, scratch_);
  contenders.assign(
      query, size_, any_image_, [&](std::size_t k) { return found_[k].position; },
      [&](std::size_t k) { return found_[k].image; });
  return contenders.decide(goal_, query);
}

NearestRow search_nearest_one(const NearestGoal& goal, const Query& query, const Vec3& wrapped,
                              Arena& scratch) {
  NearestOne seeker(goal, wrapped, scratch);
  const Node& root = goal.points.root();
  if (goal.wanted > 0) {
    walk_images(goal.points.lattice(), goal.horizon.images, root, {wrapped, wrapped}, seeker,
                [&](const Box& seen) { walk_outward(root, seen, seeker); });
  }
  return seeker.decide(query);
}

}  // namespace nearcell
