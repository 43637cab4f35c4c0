// The one formula that decides every result. The order of its operations is part of the contract,
// so any file that includes this must be compiled without fast-math and without contraction.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/kernels.hpp"

namespace nearcell::kernels {

/// The vector that `shift` periods of the lattice add.
template <class Count>
inline Vec3 translation(const std::array<Count, 3>& shift, const Mat3& vectors) {
  const auto along = [&](std::size_t c) {
    return (shift[0] * vectors[0][c] + shift[1] * vectors[1][c]) + shift[2] * vectors[2][c];
  };
  return {along(0), along(1), along(2)};
}

/// The vector from `from` to `to` moved by the `translation` of its shift.
inline Vec3 displacement(const Vec3& from, const Vec3& to, const Vec3& moved) {
  return {(to[0] - from[0]) + moved[0], (to[1] - from[1]) + moved[1], (to[2] - from[2]) + moved[2]};
}

inline double squared_length(const Vec3& v) { return (v[0] * v[0] + v[1] * v[1]) + v[2] * v[2]; }

}  // namespace nearcell::kernels
