#include "search/contenders.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

template <class T>
std::array<T*, 3> take_three(Arena& scratch, std::size_t count) {
  return {scratch.take<T>(count), scratch.take<T>(count), scratch.take<T>(count)};
}

constexpr double kBytesPerContender = 300;

}  // namespace

void require_room_for_row(std::size_t contenders) {
  require_scratch(kBytesPerContender * static_cast<double>(contenders),
                  "the neighbours of one point");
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
      image_range(points.lattice(), std::min(2 * rules.max_distance, 1e20 * kLargestLength)));
  const double entries = rules.max_distance == 0 || points.size() == 0
                             ? 0
                             : images * static_cast<double>(points.size());
  if (entries < static_cast<double>(wanted)) wanted = static_cast<std::size_t>(entries);
  if (std::isinf(rules.max_distance)) require_room_for_row(wanted);
  horizon = Horizon::of_nearest(points.lattice(), points.spread(), queries, wanted);
  farthest = std::min(rules.max_distance, horizon.longest);
}

Contenders::Contenders(const Index& index, const kernels::Kernels& kernels, std::size_t capacity,
                       bool vectors, Arena& scratch)
    : index_(index),
      kernels_(kernels),
      indices_(scratch.take<std::uint32_t>(capacity)),
      positions_(take_three<double>(scratch, capacity)),
      shifts_(take_three<std::int32_t>(scratch, capacity)),
      squared_(scratch.take<double>(capacity)),
      distances_(scratch.take<double>(capacity)),
      vectors_(vectors ? scratch.take<Vec3>(capacity) : nullptr),
      places_(scratch.take<std::uint32_t>(capacity)) {}

void Contenders::unwrap() {
  index_.points().originals().with_points([*this](const auto at) {
    for (std::size_t k = 0; k < count_; ++k) {
      const Vec3 original = at(indices_[k]);
      for (std::size_t c = 0; c < 3; ++c) positions_[c][k] = original[c];
    }
  });
}

NearestRow Contenders::measure(const Query& query) {
  const NearestRow row{query.row,
                       {},
                       indices_,
                       squared_,
                       distances_,
                       vectors_,
                       shifted_ ? shifts_ : decltype(shifts_){}};
  kernels_.measure({query.position, {positions_, count_}, row.shifts}, index_.lattice().vectors(),
                   {.squared_distances = squared_,
                    .distances = distances_,
                    .vectors = reinterpret_cast<double*>(vectors_)});
  return row;
}

NearestRow Contenders::decide(const NearestGoal& goal, const Query& query) {
  NearestRow row = measure(query);
  const double* squared = squared_;
  std::span places(places_, count_);
  std::iota(places.begin(), places.end(), 0);
  bool ascends = true;
  for (std::size_t k = 1; k < count_; ++k) ascends &= squared[k - 1] < squared[k];
  if (!ascends) {
    sort_nearly_sorted(places, [&](std::uint32_t a, std::uint32_t b) {
      return squared[a] != squared[b] ? squared[a] < squared[b] : row.comes_before(a, b);
    });
  }

  // The point itself comes first, unless others coincide with it.
  for (std::size_t k = 0; goal.drops_self && k < places.size() && squared[places[k]] == 0; ++k) {
    if (indices_[places[k]] != goal.own_points(query.row) || !is_zero(row.shift(places[k])))
      continue;
    std::copy_backward(places.data(), places.data() + k, places.data() + k + 1);
    places = places.subspan(1);
    break;
  }
  std::size_t count = std::min(places.size(), goal.rules.k);
  const double limit = goal.rules.max_distance * goal.rules.max_distance;
  while (count > 0 && !(squared[places[count - 1]] < limit)) --count;
  // A periodic cell never runs out of entries, so a row is short only if the search was cut off.
  const bool cut_off =
      goal.wanted > 0 && count < goal.rules.k && goal.farthest < goal.rules.max_distance;
  if (cut_off || (count > 0 && distances_[places[count - 1]] > goal.horizon.longest)) {
    throw InputError(message("the neighbours of row ", goal.own_points.first + query.row,
                             " lie more than ", rounded(goal.horizon.longest),
                             " away, too many periods for a shift; the limit is 2^30"));
  }
  row.places = places.first(count);
  return row;
}

}  // namespace nearcell
