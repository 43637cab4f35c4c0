#include "search/nearest_block.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "grid/outward_walk.hpp"

namespace nearcell {

namespace {

using kernels::kQueryLanes;
using kernels::kRun;

// The queries lie within [-1, 1], so a distance d is off by under 2.6 + 3.5 d times float's
// rounding error. A reach allows for that twice: in the last of the wanted, and in a rival.
constexpr float kFloatError = 0x1p-24F;
constexpr float kStretch = 1 + 16 * kFloatError;
constexpr float kMargin = 8 * kFloatError;

constexpr double kGivenUp = -1;

/// A key's low bits number the candidates, and are lost to the distance.
std::size_t most_candidates(std::size_t wanted) { return std::bit_ceil(4 * wanted + 900); }

Contenders contenders_for(const NearestGoal& goal, Arena& scratch) {
  return {goal.points, goal.kernels, most_candidates(goal.wanted), goal.rules.vectors, scratch};
}

}  // namespace

NearestBlock::NearestBlock(const NearestGoal& goal, Arena& scratch)
    : goal_(goal),
      kernels_(goal.kernels),
      contenders_{contenders_for(goal, scratch), contenders_for(goal, scratch)} {
  const std::size_t most = most_candidates(goal.wanted);
  // One place to spare shows whether the last of the wanted has a close rival. Longer lists have
  // more.
  const std::size_t capacity = round_up(goal.wanted + 1 + goal.wanted * most / 65536, kRun);
  list_ = {.queries = take_cloud(scratch, kQueryLanes),
           .keys = scratch.take<std::int32_t>(capacity * kQueryLanes),
           .capacity = capacity,
           .wanted = goal.wanted,
           .slot_mask = static_cast<std::int32_t>(most - 1),
           .reach = scratch.take<float>(kQueryLanes),
           .stretch = kStretch,
           .margin = 0};
  candidates_ = take_cloud(scratch, most);
  images_ = scratch.take<Periods>(most);
  slots_ = scratch.take<std::uint32_t>(most);
}

bool NearestBlock::search(const Index& queries, std::span<const std::uint32_t> positions) {
  if (!place_queries(queries, positions)) return false;
  candidates_.size = 0;
  merged_ = 0;
  any_image_ = false;
  const Node& root = goal_.points.root();
  walk_images(goal_.points.lattice(), goal_.horizon.images, root, box_, *this,
              [&](const Box& seen) { walk_outward(root, seen, *this); });
  if (reach_ == kGivenUp) return false;
  merge_up_to(round_up(candidates_.size, kRun));
  return true;
}

bool NearestBlock::place_queries(const Index& queries, std::span<const std::uint32_t> positions) {
  box_ = {queries.wrapped(positions[0]), queries.wrapped(positions[0])};
  for (const std::uint32_t k : positions)
    box_ = enclosing(box_, {queries.wrapped(k), queries.wrapped(k)});
  origin_ = middle(box_);
  // The whole side and not half, in case the middle was rounded onto an end.
  const double side = longest_side(box_);
  if (side <= goal_.horizon.slack) return false;
  scale_ = 1 / side;

  offset_ = {-origin_[0], -origin_[1], -origin_[2]};
  region_.box = {place(box_.low), place(box_.high)};
  list_.queries.size = positions.size();
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
    const auto query = place(queries.wrapped(positions[lane < positions.size() ? lane : 0]));
    for (std::size_t c = 0; c < 3; ++c) list_.queries.axis[c][lane] = query[c];
  }
  list_.margin = kMargin + static_cast<float>(3 * goal_.horizon.slack * scale_);
  region_.reach = static_cast<float>(goal_.farthest * scale_) * kStretch + list_.margin;
  std::fill_n(list_.reach, kQueryLanes, region_.reach);
  reach_ = region_.reach / scale_;
  return true;
}

std::array<float, 3> NearestBlock::place(const Vec3& point) const {
  const auto along = [&](std::size_t c) {
    return static_cast<float>((point[c] + offset_[c]) * scale_);
  };
  return {along(0), along(1), along(2)};
}

void NearestBlock::enter(const Image& image) {
  for (std::size_t c = 0; c < 3; ++c) offset_[c] = image.offset[c] - origin_[c];
  image_ = to_periods(image.periods);
  if (any_image_ || is_zero(image_)) return;
  any_image_ = true;
  std::fill_n(images_, candidates_.size, Periods{});
}

bool NearestBlock::may_need(const Node& node) const {
  return reach_ != kGivenUp &&
         kernels_.any_reaches(list_, {place(node.box.low), place(node.box.high)});
}

void NearestBlock::visit(const Node& node) {
  if (reach_ == kGivenUp) return;
  const std::size_t end = goal_.end_of_wanted(node);
  const std::size_t before = candidates_.size;
  if (before + (end - node.begin) > static_cast<std::size_t>(list_.slot_mask)) {
    reach_ = kGivenUp;
    return;
  }
  kernels_.gather(goal_.points.columns(node.begin, end), {nullptr, 0, node.begin}, offset_, scale_,
                  region_, candidates_);
  if (any_image_) std::fill(images_ + before, images_ + candidates_.size, image_);
  merge_up_to(candidates_.size / kRun * kRun);
}

void NearestBlock::merge_up_to(std::size_t last) {
  if (last == merged_) return;
  region_.reach = kernels_.shortlist(list_, candidates_, std::exchange(merged_, last), last);
  reach_ = region_.reach / scale_;
}

// Vector loads stall on values that were only just stored, so each row is listed one row ahead.
void NearestBlock::finish(std::span<const Query> queries, NearestSink& sink, Worker& worker) {
  list_contenders(0, queries[0], contenders_[0]);
  for (std::size_t lane = 0; lane < queries.size(); ++lane) {
    const std::size_t next = lane + 1;
    if (next < queries.size()) list_contenders(next, queries[next], contenders_[next % 2]);
    sink.take(contenders_[lane % 2].decide(goal_, queries[lane]), worker);
  }
}

void NearestBlock::list_contenders(std::size_t lane, const Query& query, Contenders& contenders) {
  const std::int32_t* keys = list_.keys + lane;
  const std::int32_t mask = list_.slot_mask;
  const std::int32_t last_key =
      std::bit_cast<std::int32_t>(list_.reach[lane] * list_.reach[lane]) | mask;
  const std::size_t listed = std::min(merged_, list_.capacity);
  const auto key = [&](std::size_t k) { return keys[k * kQueryLanes]; };
  std::size_t count = std::min(listed, goal_.wanted);
  while (count > 0 && key(count - 1) > last_key) --count;
  while (count < listed && key(count) <= last_key) ++count;

  const std::uint32_t* positions = candidates_.tag;
  // The shortlist will do, unless it is full of contenders, or padding is among them.
  if (count < list_.capacity && list_.reach[lane] < kernels::kFarAway / 2) {
    contenders.assign(
        query, count, any_image_, [&](std::size_t k) { return positions[key(k) & mask]; },
        [&](std::size_t k) { return any_image_ ? images_[key(k) & mask] : Periods{}; });
  } else {
    contenders.assign(
        query, list_ties(lane), any_image_, [&](std::size_t k) { return positions[slots_[k]]; },
        [&](std::size_t k) { return any_image_ ? images_[slots_[k]] : Periods{}; });
  }
}

/// Lists in slots_ every candidate within a query's reach.
std::size_t NearestBlock::list_ties(std::size_t lane) {
  const std::array query = {list_.queries.axis[0][lane], list_.queries.axis[1][lane],
                            list_.queries.axis[2][lane]};
  return kernels_.list_near(candidates_, {{query, query}, list_.reach[lane]}, slots_);
}

}  // namespace nearcell
