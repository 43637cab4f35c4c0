#include "search/scene.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

// Generous multiples of double's rounding error. They only widen the band of pairs that are tested
// again exactly, which float's own error dwarfs.
constexpr double kRoundingError = 64 * std::numeric_limits<double>::epsilon();
// A distance under this may square to zero, and so count as within a radius of zero.
constexpr double kUnderflow = 1e-150;

void check_shape(const Points& points, const char* plural) {
  if (points.dimension() != 2 && points.dimension() != 3) {
    throw InputError(message("the ", plural, " have shape ", points.size(), " x ",
                             points.dimension(), ", but each must have 2 or 3 coordinates"));
  }
  if (points.size() > kMostPoints) {
    throw InputError(
        message("there are ", points.size(), " ", plural, ", but the limit is ", kMostPoints));
  }
}

}  // namespace

void Scene::set_space(const Points& points, const std::optional<Points>& queries,
                      const std::optional<Cell>& cell, const std::optional<Periodic>& periodic) {
  check_shape(points, "points");
  dimension_ = points.dimension();
  separate_ = queries.has_value();
  if (queries) {
    check_shape(*queries, "queries");
    if (queries->dimension() != dimension_) {
      throw InputError(message("the queries are ", queries->dimension(), "-D, but the points are ",
                               dimension_, "-D"));
    }
  }
  lattice_ = Lattice(cell, periodic, dimension_);
}

void Scene::build(const Points& points, const std::optional<Points>& queries, Team& team) {
  points_.build(points, "point", lattice_, Index::kLargestLeaf, kernels_, team);
  if (!queries) return;
  // Leaves of sparse queries should cover no more space than those of the points.
  const std::size_t leaf = Index::kLargestLeaf * queries->size() / (points.size() + 1) + 1;
  queries_.build(*queries, "query", lattice_, std::min(leaf, Index::kLargestLeaf), kernels_, team);
}

void Scene::set_radius(double radius) {
  radius_ = radius;
  slack_ = kRoundingError * radius + kUnderflow;
  image_range_ = {};
  if (!lattice_.is_periodic()) return;

  const Drift of_points = points().points().drift();
  const Drift of_queries = queries().points().drift();
  const Vec3 periods = lattice_.periods_within(radius);
  for (std::size_t k = 0; k < 3; ++k) {
    if (periods[k] > kMostPeriods) {
      throw InputError(message("the radius ", radius, " spans ", rounded(periods[k]),
                               " periods along cell vector ", axis_name(k),
                               ", but the limit is 2^30"));
    }
    const double shift = of_points.fractions[k] + of_queries.fractions[k] + periods[k];
    if (shift >= std::numeric_limits<std::int32_t>::max()) {
      throw InputError(message("the points and the radius together span ", rounded(shift),
                               " periods along cell vector ", axis_name(k),
                               ", too many for a 32-bit shift"));
    }
  }
  slack_ += wrapping_error(of_points, of_queries);
  image_range_ = nearcell::image_range(lattice_, reach());
}

// In open space, every rounding error is relative to the distance itself. Periods add errors
// relative to the vectors that were added and taken off, and to the coordinates that they were
// added to.
double Scene::wrapping_error(const Drift& of_points, const Drift& of_queries) const {
  Vec3 reduced = nearcell::image_range(lattice_, radius_);
  for (std::size_t k = 0; k < 3; ++k) {
    reduced[k] += of_points.reduced_periods[k] + of_queries.reduced_periods[k] + 2;
  }
  const Vec3 periods = lattice_.most_periods(reduced);
  const Box box = enclosing(points().root().box, queries().root().box);
  double magnitude = 0;
  for (std::size_t c = 0; c < 3; ++c) {
    double moved = 0;
    for (std::size_t k = 0; k < 3; ++k) moved += periods[k] * std::abs(lattice_.vectors()[k][c]);
    if (moved > 0) magnitude += moved + std::max(-box.low[c], box.high[c]);
  }
  return kRoundingError * magnitude;
}

}  // namespace nearcell
