// The only code that knows the layout, precision and dimension of the caller's points.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "geometry/box.hpp"
#include "nearcell/points.hpp"

namespace nearcell {

/// Reads any Points as 3-D doubles. In 2-D, z is zero.
class PointReader {
 public:
  PointReader() = default;

  explicit PointReader(const Points& points)
      : size_(points.size_), single_precision_(points.single_precision_) {
    static constexpr double kZero = 0;  // A zero as a float too.
    for (std::size_t c = 0; c < 3; ++c) {
      const bool present = c < points.dimension_;
      axes_[c] = static_cast<const std::byte*>(present ? points.axes_[c] : &kZero);
      strides_[c] = present ? points.stride_ : 0;
    }
    const auto follows = [&](std::size_t c) {
      return reinterpret_cast<std::uintptr_t>(axes_[c]) ==
             reinterpret_cast<std::uintptr_t>(axes_[0]) + c * sizeof(double);
    };
    is_packed_ = !single_precision_ && strides_[2] == sizeof(Vec3) && follows(1) && follows(2);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool has_null_axis() const { return !axes_[0] || !axes_[1] || !axes_[2]; }

  /// Calls use(at), where at(i) is point i. This keeps the choice of precision out of loops.
  template <class Use>
  decltype(auto) with_points(const Use& use) const {
    if (is_packed_) {
      return use([first = axes_[0]](std::size_t i) {
        Vec3 point;
        std::memcpy(&point, first + i * sizeof point, sizeof point);
        return point;
      });
    }
    if (single_precision_) return use([*this](std::size_t i) { return read<float>(i); });
    return use([*this](std::size_t i) { return read<double>(i); });
  }

  /// Starts to load point i into the cache.
  void prefetch(std::size_t i) const {
    if (is_packed_) {
      kernels::prefetch(axes_[0], i * sizeof(Vec3));
      return kernels::prefetch(axes_[2], i * sizeof(Vec3));
    }
    for (std::size_t c = 0; c < 3; ++c) kernels::prefetch(address(i, c));
  }

  Vec3 operator[](std::size_t i) const {
    return single_precision_ ? read<float>(i) : read<double>(i);
  }

 private:
  [[nodiscard]] const std::byte* address(std::size_t i, std::size_t axis) const {
    return axes_[axis] + static_cast<std::ptrdiff_t>(i) * strides_[axis];
  }

  template <class T>
  [[nodiscard]] Vec3 read(std::size_t i) const {
    const auto along = [&](std::size_t c) -> double {
      T value;  // Copied as bytes, since a packed record need not be aligned.
      std::memcpy(&value, address(i, c), sizeof value);
      return value;
    };
    return {along(0), along(1), along(2)};
  }

  std::array<const std::byte*, 3> axes_{};
  std::array<std::ptrdiff_t, 3> strides_{};
  std::size_t size_ = 0;
  bool single_precision_ = false;
  bool is_packed_ = false;  // As an array of Vec3, which is by far the most common.
};

}  // namespace nearcell
