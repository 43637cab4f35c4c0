// What a query costs on a uniform grid, and so how wide its cells should be.
#pragma once

#include <cstddef>

#include "index/wrapped_points.hpp"

namespace nearcell {

/// Treats the points as evenly spread, in as many dimensions as they really fill.
struct CostModel {
  /// A look-up in the cell table takes about as long as this many distance tests.
  static constexpr double kLookUpCost = 20;

  /// From the typical spacing of a sample, so that neither outliers nor empty space mislead it.
  static CostModel of(const WrappedPoints& points);

  /// How far the k-th neighbour is expected to be.
  [[nodiscard]] double kth_distance(double k) const;

  // For a query of `radius` on cells of `width`, before any cell is pruned.
  [[nodiscard]] double cells(double radius, double width) const;
  [[nodiscard]] double tests(double radius, double width) const;

  /// The width with the least kLookUpCost * cells + tests.
  [[nodiscard]] double best_width(double radius) const;

  int dimension = 3;   ///< 1 for a line, 2 for a surface.
  double spacing = 1;  ///< The side of the volume that holds one point.
};

}  // namespace nearcell
