#include "search/nearest/reranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "geometry/images.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

template <class T>
std::array<T*, 3> take_three(Arena& scratch, std::size_t count) {
  return {scratch.take<T>(count), scratch.take<T>(count), scratch.take<T>(count)};
}

constexpr double kBytesToRerankOne = 300;
/// Sorting in lanes is quadratic.
constexpr std::size_t kMaxSortedInLanes = 256;

}  // namespace

void require_room_for_row(std::size_t candidates) {
  require_memory("the neighbours of one point",
                 kBytesToRerankOne * static_cast<double>(candidates));
}

NearestRules NearestRules::checked(std::int64_t k, std::optional<double> max_distance) {
  if (k < 1) throw InputError(message("k is ", k, ", but must be at least 1"));
  NearestRules rules{.k = static_cast<std::size_t>(k)};
  if (max_distance) check_length(rules.max_distance = *max_distance, "max_distance");
  return rules;
}

NearestGoal::NearestGoal(const Index& points, const kernels::Kernels& kernels,
                         const NearestRules& rules, const Spread& queries, bool drops_self)
    : points(points),
      kernels(kernels),
      rules(rules),
      drops_self(drops_self),
      wanted(rules.k + (drops_self ? 1 : 0)) {
  // No more than there are: in a periodic cell, that is the images within max_distance.
  const double images = image_count(
      image_range(points.lattice(), std::min(2 * rules.max_distance, 1e20 * kMaxLength)));
  const double entries = rules.max_distance == 0 || points.empty()
                             ? 0
                             : images * static_cast<double>(points.root().size());
  if (entries < static_cast<double>(wanted)) wanted = static_cast<std::size_t>(entries);
  if (std::isinf(rules.max_distance)) require_room_for_row(wanted);
  bounds = SearchBounds::of_nearest(points.lattice(), points.spread(), queries, wanted);
  farthest = std::min(rules.max_distance, bounds.longest);
}

Reranker::Reranker(const Index& index, const kernels::Kernels& kernels, std::size_t count,
                   bool vectors, Arena& scratch)
    : index_(index),
      kernels_(kernels),
      count_(count),
      indices_(scratch.take<std::uint32_t>(count)),
      positions_(take_three<double>(scratch, count)),
      shifts_(take_three<std::int32_t>(scratch, count)),
      squared_(scratch.take<double>(count)),
      distances_(scratch.take<double>(count)),
      vectors_(vectors ? scratch.take<Vec3>(count) : nullptr),
      arrivals_(scratch.take<std::uint32_t>(count)),
      slots_(scratch.take<std::uint32_t>(count)) {}

void Reranker::unwrap() {
  index_.points().originals().with_points([*this](const auto at) {
    for (std::size_t k = 0; k < count_; ++k) {
      const Vec3 original = at(indices_[k]);
      for (std::size_t c = 0; c < 3; ++c) positions_[c][k] = original[c];
    }
  });
}

const NearestRow& Reranker::measure_loaded(const std::array<std::int32_t*, 3>& shifts) {
  std::array<std::array<double, kernels::kQueryLanes>, 3> from;
  for (std::size_t lane = 0; lane < queries_.size(); ++lane) {
    for (std::size_t c = 0; c < 3; ++c) from[c][lane] = queries_[lane].position[c];
  }
  kernels_.measure({{{from[0].data(), from[1].data(), from[2].data()}, queries_.size()},
                    {positions_, count_},
                    shifts},
                   index_.lattice().vectors(),
                   {.squared_distances = squared_,
                    .distances = distances_,
                    .vectors = reinterpret_cast<double*>(vectors_)});
  const std::size_t lanes = queries_.size();
  for (std::size_t k = 0; k * lanes < count_; ++k)
    arrivals_[k] = static_cast<std::uint32_t>(k * lanes);
  rising_[0] = 0;
  if (lanes > 1) kernels_.count_rising(squared_, count_ / lanes, rising_.data());
  row_.shifts = shifts;
  return show(0);
}

NearestRow& Reranker::show(std::size_t lane) {
  row_.row = queries_[lane].row;
  row_.indices = indices_ + lane;
  row_.squared_distances = squared_ + lane;
  row_.distances = distances_ + lane;
  if (vectors_ != nullptr) row_.vectors = vectors_ + lane;
  for (std::size_t c = 0; row_.shifts[0] != nullptr && c < 3; ++c)
    row_.shifts[c] = shifts_[c] + lane;
  return row_;
}

void Reranker::sort(const NearestGoal& goal,
                    std::span<const std::size_t, kernels::kQueryLanes> counts, Arena& scratch) {
  using kernels::kQueryLanes;
  const std::size_t length = count_ / kQueryLanes;
  std::size_t unsorted = 0;
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane)
    unsorted += rising_[lane] < static_cast<double>(counts[lane]) ? 1 : 0;
  // Images of one point may tie, which only decide() sees. So it needs all of them.
  const std::size_t kept = row_.shifts[0] != nullptr ? length : std::min(length, goal.wanted);
  if (unsorted < kQueryLanes / 4 || kept > kMaxSortedInLanes) return;

  auto* values = scratch.take<double>(count_);
  auto* tags = scratch.take<std::int64_t>(count_);
  std::copy_n(squared_, count_, values);
  for (std::size_t k = 0; k < count_; ++k)
    tags[k] = static_cast<std::int64_t>(std::uint64_t{indices_[k]} << 32 | k);
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
    for (std::size_t k = counts[lane]; k < length; ++k)
      values[k * kQueryLanes + lane] = std::numeric_limits<double>::infinity();
  }
  kernels_.sort_lanes(values, tags, length, kept);
  sorted_tags_ = tags;
  sorted_length_ = kept;
}

const NearestRow& Reranker::decide(const NearestGoal& goal, std::size_t lane, std::size_t count) {
  NearestRow& row = show(lane);
  const Query& query = queries_[lane];
  const double* squared = row.squared_distances;
  std::span slots(arrivals_, count);
  const bool is_rising = rising_[lane] >= static_cast<double>(count);
  if (!is_rising && sorted_tags_ != nullptr) {
    slots = {slots_, std::min(count, sorted_length_)};
    for (std::size_t k = 0; k < slots.size(); ++k)
      slots[k] = static_cast<std::uint32_t>(sorted_tags_[arrivals_[k] + lane] -
                                            static_cast<std::int64_t>(lane));
  } else if (!is_rising) {
    slots = {slots_, std::copy_n(arrivals_, count, slots_)};
  }
  if (!is_rising && (sorted_tags_ == nullptr || row.shifts[0] != nullptr)) {
    StopCheck stop = goal.stop;
    sort_nearly_sorted(slots, [&](std::uint32_t a, std::uint32_t b) {
      stop.after(1);
      return squared[a] != squared[b] ? squared[a] < squared[b] : row.comes_before(a, b);
    });
  }

  // The point itself comes first, unless others coincide with it.
  for (std::size_t k = 0; goal.drops_self && k < slots.size() && squared[slots[k]] == 0; ++k) {
    if (row.indices[slots[k]] != goal.first_row + query.row || !is_zero(row.shift(slots[k])))
      continue;
    std::copy_backward(slots.data(), slots.data() + k, slots.data() + k + 1);
    slots = slots.subspan(1);
    break;
  }
  count = std::min(slots.size(), goal.rules.k);
  const double max_distance = goal.rules.max_distance_of(query.row);
  const double limit = max_distance * max_distance;
  while (count > 0 && !(squared[slots[count - 1]] < limit)) --count;
  // A periodic cell never runs out of entries, so a row is short only if the search was cut off.
  const bool cut_off = goal.wanted > 0 && count < goal.rules.k && goal.farthest < max_distance;
  if (cut_off || (count > 0 && row.distances[slots[count - 1]] > goal.bounds.longest)) {
    throw InputError(message("the neighbours of row ", goal.first_row + query.row,
                             " lie more than ", rounded(goal.bounds.longest),
                             " away, too many periods for a shift; the limit is 2^30"));
  }
  row.slots = slots.first(count);
  return row;
}

}  // namespace nearcell
