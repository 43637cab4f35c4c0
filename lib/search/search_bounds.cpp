#include "search/search_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "geometry/images.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

// A distance under this may square to zero, and so count as within a radius of zero.
constexpr double kUnderflow = 1e-150;
constexpr double kMaxShift = std::numeric_limits<std::int32_t>::max() - 1;
constexpr SearchBounds kOpenSpace = {.slack = kUnderflow,
                                     .longest = std::numeric_limits<double>::infinity()};

// In open space, every rounding error is relative to the distance itself. Periods add errors
// relative to the vectors that were added and taken off, and to the coordinates that they were
// added to.
double wrapping_error(const Lattice& lattice, const Spread& points, const Spread& queries,
                      Vec3 images) {
  for (std::size_t k = 0; k < 3; ++k) {
    images[k] += points.drift.reduced_periods[k] + queries.drift.reduced_periods[k] + 2;
  }
  const Vec3 periods = lattice.max_periods(images);
  const Box box = enclosing(points.box, queries.box);
  double magnitude = 0;
  for (std::size_t c = 0; c < 3; ++c) {
    double moved = 0;
    for (std::size_t k = 0; k < 3; ++k) moved += periods[k] * std::abs(lattice.vectors()[k][c]);
    if (moved > 0) magnitude += moved + std::max(-box.low[c], box.high[c]);
  }
  return SearchBounds::kRoundingError * magnitude + kUnderflow;
}

/// The periods along vector k that are left for the distance itself.
double spare_periods(const Spread& points, const Spread& queries, std::size_t k) {
  return kMaxShift - points.drift.fractions[k] - queries.drift.fractions[k];
}

}  // namespace

SearchBounds SearchBounds::of_radius(const Lattice& lattice, const Spread& points,
                                     const Spread& queries, double radius) {
  if (!lattice.is_periodic()) return kOpenSpace;
  const Vec3 periods = lattice.periods_within(radius);
  for (std::size_t k = 0; k < 3; ++k) {
    if (periods[k] > kMaxPeriods) {
      throw InputError(message("the radius ", radius, " spans ", rounded(periods[k]),
                               " periods along cell vector ", axis_name(k),
                               ", but the limit is 2^30"));
    }
    if (periods[k] > spare_periods(points, queries, k)) {
      throw InputError(
          message("the points and the radius together span too many periods along cell vector ",
                  axis_name(k), " for a 32-bit shift"));
    }
  }
  SearchBounds bounds{
      .slack = wrapping_error(lattice, points, queries, image_range(lattice, radius)),
      .longest = radius};
  bounds.images = image_range(lattice, bounds.widen(radius));
  return bounds;
}

SearchBounds SearchBounds::of_nearest(const Lattice& lattice, const Spread& points,
                                      const Spread& queries, std::size_t count) {
  SearchBounds bounds = kOpenSpace;
  if (!lattice.is_periodic()) return bounds;
  const Vec3 density = lattice.periods_within(1);
  for (std::size_t k = 0; k < 3; ++k) {
    if (!lattice.repeats(k)) continue;
    const double periods = std::clamp(spare_periods(points, queries, k), 0.0, kMaxPeriods);
    bounds.longest = std::min(bounds.longest, periods / density[k]);
  }
  // Images that differ by less than `blur` may tie in the formula, although one is really nearer.
  const double across = std::min(
      std::sqrt(squared_length(sides(enclosing(points.box, queries.box)))), bounds.longest);
  const auto steps = static_cast<double>(count);
  bounds.slack =
      wrapping_error(lattice, points, queries, lattice.nearest_images(steps, across * 0x1p-23));
  const double blur = std::sqrt(across * (across * kRoundingError + 4 * bounds.slack));
  bounds.images = lattice.nearest_images(steps, blur);
  bounds.slack = wrapping_error(lattice, points, queries, bounds.images);
  return bounds;
}

}  // namespace nearcell
