#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "geometry/vector.hpp"

namespace nearcell {

/// Cubic cells of one width, over all of space, with a corner at zero. A cell's coordinates are
/// whole numbers that never fall as a point's rise, whatever the rounding.
class CellGrid {
 public:
  explicit CellGrid(double width = 1) : width_(width), scale_(1 / width) {}

  [[nodiscard]] double width() const { return width_; }
  [[nodiscard]] double scale() const { return scale_; }

  [[nodiscard]] Vec3 cell_of(const Vec3& point) const {
    return {std::floor(point[0] * scale_), std::floor(point[1] * scale_),
            std::floor(point[2] * scale_)};
  }

  /// The same on one axis as an integer, no more than `farthest` from zero, and without a call to
  /// floor.
  [[nodiscard]] std::int64_t whole_cell_of(double x, double farthest) const {
    const double cells = std::min(std::max(x * scale_, -farthest), farthest);
    const auto whole = static_cast<std::int64_t>(cells);
    return whole - (cells < static_cast<double>(whole) ? 1 : 0);
  }

 private:
  double width_;
  double scale_;
};

}  // namespace nearcell
