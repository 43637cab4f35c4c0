// How far a search can have to look, and how much rounding it must allow for on the way.
#pragma once

#include <cstddef>

#include "base/limits.hpp"
#include "geometry/lattice.hpp"
#include "index/wrapped_points.hpp"

namespace nearcell {

struct SearchBounds {
  /// For entries up to `radius` long. Throws InputError if their shifts might not fit.
  static SearchBounds of_radius(const Lattice& lattice, const Spread& points, const Spread& queries,
                                double radius);

  /// For the `count` nearest entries of each query.
  static SearchBounds of_nearest(const Lattice& lattice, const Spread& points,
                                 const Spread& queries, std::size_t count);

  /// Two wrapped points whose entry is `distance` long are no farther apart than this. It also
  /// holds the other way round.
  [[nodiscard]] double widen(double distance) const {
    return distance * (1 + kRoundingError) + slack;
  }

  /// A generous multiple of double's rounding error. It only widens the band of pairs that are
  /// tested again exactly, which float's own error dwarfs.
  static constexpr double kRoundingError = 0x1p-46;

  /// The rounding error that does not shrink with the distance.
  double slack = 0;
  /// No entry needs an image more reduced periods away than this.
  Vec3 images{};
  /// Past this distance an entry would span too many periods.
  double longest = 0;
};

}  // namespace nearcell
