// Axis-aligned boxes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "geometry/vector.hpp"
#include "kernels/kernels.hpp"

namespace nearcell {

using Box = kernels::Bounds<double>;

inline Box enclosing(const Box& a, const Box& b) {
  Box both{};
  for (std::size_t c = 0; c < 3; ++c) {
    both.low[c] = std::min(a.low[c], b.low[c]);
    both.high[c] = std::max(a.high[c], b.high[c]);
  }
  return both;
}

template <class T>
std::array<T, 3> middle(const kernels::Bounds<T>& box) {
  return {(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2,
          (box.low[2] + box.high[2]) / 2};
}

template <class T>
std::array<T, 3> sides(const kernels::Bounds<T>& box) {
  return {box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]};
}

template <class T>
T longest_side(const kernels::Bounds<T>& box) {
  const auto side = sides(box);
  return std::max(std::max(side[0], side[1]), side[2]);
}

/// The position of the largest of three numbers, the first on a tie.
template <class T>
std::size_t largest_axis(const std::array<T, 3>& v) {
  const std::size_t of_two = v[1] > v[0] ? 1 : 0;
  return v[2] > v[of_two] ? 2 : of_two;
}

/// The squared distance between the nearest points of two boxes.
inline double squared_gap(const Box& a, const Box& b) {
  Vec3 twice{};
  for (std::size_t c = 0; c < 3; ++c) {
    const double gap = std::max(a.low[c] - b.high[c], b.low[c] - a.high[c]);
    twice[c] =
        gap + std::abs(gap);  // GCC turns max(gap, 0) into a branch that cannot be predicted.
  }
  return squared_length(twice) / 4;
}

/// The squared distance from `to` of the point of `from` that is farthest from it.
inline double squared_overhang(const Box& from, const Box& to) {
  return squared_gap({from.high, from.low}, to);
}

}  // namespace nearcell
