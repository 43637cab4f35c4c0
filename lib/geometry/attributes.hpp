// What the caller's points carry besides coordinates, and parts of a set of points.
#pragma once

#include <cstddef>

#include "nearcell/errors.hpp"
#include "nearcell/points.hpp"

namespace nearcell {

using detail::Attributes;

struct detail::PointsAccess {
  static const Attributes& attributes(const Points& points) { return points.attributes_; }
  static const Index* index(const Points& points) { return points.index_; }
  static void set_index(Points& points, const Index* index) { points.index_ = index; }
  static Points slice(const Points& points, std::size_t begin, std::size_t end);
};

inline const Attributes& attributes_of(const Points& points) {
  return detail::PointsAccess::attributes(points);
}

/// The index of the Grid that they come from, or null.
inline const Index* index_of(const Points& points) { return detail::PointsAccess::index(points); }

/// The same points, which a search will not sort again.
inline Points with_index(Points points, const Index& index) {
  detail::PointsAccess::set_index(points, &index);
  return points;
}

/// The points from `begin` up to `end`, all owned, under the numbers that they have in the whole.
inline Points slice(const Points& points, std::size_t begin, std::size_t end) {
  return detail::PointsAccess::slice(points, begin, end);
}

/// What errors call a set of points.
struct SetName {
  PointSet set;
  const char* one;
  const char* many;
};
inline constexpr SetName kPointsName = {PointSet::kPoints, "point", "points"};
inline constexpr SetName kQueriesName = {PointSet::kQueries, "query", "queries"};

/// Throws InputError about point `number` of a set, which reads "point 7 `fault`".
[[noreturn]] void reject_point(const SetName& name, std::size_t number, std::string_view fault,
                               std::optional<double> coordinate = {});

/// Throws InputError unless there are few enough points, with 2 or 3 coordinates each and with
/// attributes that suit their number.
void check_shape(const Points& points, const SetName& name);

/// For what keeps coordinates alone. Throws InputError if the points carry anything else.
void check_plain(const Points& points);

}  // namespace nearcell
