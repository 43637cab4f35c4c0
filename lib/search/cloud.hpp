// Points in single precision, as the radius and nearest kernels take them.
#pragma once

#include "base/arena.hpp"
#include "geometry/box.hpp"

namespace nearcell {

using kernels::Cloud;
using FloatBox = kernels::Bounds<float>;

/// The relative error of rounding to float.
inline constexpr float kFloatError = 0x1p-24F;

/// An empty cloud with room for `capacity` points.
inline Cloud take_cloud(Arena& scratch, std::size_t capacity, bool own_reach = false) {
  static_assert(Arena::kPadding >= kernels::kPadding);
  const auto axis = [&] { return scratch.take<float>(capacity); };
  return {{axis(), axis(), axis()},
          scratch.take<std::uint32_t>(capacity),
          0,
          own_reach ? axis() : nullptr};
}

}  // namespace nearcell
