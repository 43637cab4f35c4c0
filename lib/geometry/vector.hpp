// Vectors, for choosing what to look at. What decides a result is in kernels/distance-inl.hpp.
#pragma once

#include <cstddef>

#include "kernels/kernels.hpp"

namespace nearcell {

using kernels::Mat3;
using kernels::Vec3;

/// The sum of the rows, each times its weight.
inline Vec3 combine_rows(const Vec3& weights, const Mat3& rows) {
  const auto along = [&](std::size_t c) {
    return weights[0] * rows[0][c] + weights[1] * rows[1][c] + weights[2] * rows[2][c];
  };
  return {along(0), along(1), along(2)};
}

inline double squared_length(const Vec3& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

}  // namespace nearcell
