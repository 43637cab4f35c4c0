// The periodic lattice of a search.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "geometry/box.hpp"
#include "nearcell/cell.hpp"
#include "nearcell/shift.hpp"

namespace nearcell {

using detail::Periods;

/// Comparing arrays of integers would call memcmp.
template <std::integral T>
bool is_zero(const std::array<T, 3>& periods) {
  return (periods[0] | periods[1] | periods[2]) == 0;
}

/// `whole` must hold integers under 2^63.
inline Periods to_periods(const Vec3& whole) {
  const auto low_bits = [](double x) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(x));
  };
  return {low_bits(whole[0]), low_bits(whole[1]), low_bits(whole[2])};
}

/// The caller's vectors, and a reduced basis of the same lattice: short and nearly perpendicular,
/// so that the number of images to visit does not grow with the skew. The reduced basis only
/// chooses what to look at. Shifts and distances always use the caller's vectors. The rows of open
/// axes are zero in every matrix.
class Lattice {
 public:
  /// Open space.
  Lattice() = default;

  /// Throws InputError if the cell is invalid or does not suit points of this dimension.
  Lattice(const Space& space, std::size_t dimension);

  bool operator==(const Lattice& other) const { return vectors() == other.vectors(); }

  [[nodiscard]] bool is_periodic() const { return repeats_[0] || repeats_[1] || repeats_[2]; }
  [[nodiscard]] bool repeats(std::size_t axis) const { return repeats_[axis]; }
  [[nodiscard]] const Mat3& vectors() const { return wrapping_.vectors; }
  [[nodiscard]] const kernels::Wrapping& wrapping() const { return wrapping_; }

  /// What would make this lattice again.
  [[nodiscard]] Space space(std::size_t dimension) const {
    const auto& [a, b, c] = vectors();
    if (dimension == 2) return {Cell{a[0], a[1], b[0], b[1]}, Periodic(repeats_[0], repeats_[1])};
    return {Cell::from_vectors(a, b, c), Periodic(repeats_[0], repeats_[1], repeats_[2])};
  }

  /// A point's fractional coordinates along the caller's vectors.
  [[nodiscard]] Vec3 fractions(const Vec3& point) const;

  /// The most periods of each of the caller's vectors that a move of `length` can cross.
  [[nodiscard]] Vec3 periods_within(double length) const;

  /// The same for the reduced vectors.
  [[nodiscard]] Vec3 reduced_periods_within(double length) const {
    return {length * reduced_density_[0], length * reduced_density_[1],
            length * reduced_density_[2]};
  }

  /// The unit normals of the reduced cell's faces. Nothing if those lie along the axes.
  [[nodiscard]] std::optional<Mat3> oblique_normals() const;

  /// For any two points of the home cell, an image more reduced periods away than these has `count`
  /// images of the same point that are nearer, their squared distances by more than that of
  /// `margin`.
  [[nodiscard]] Vec3 nearest_images(double count, double margin) const;

  /// The most periods of the caller's vectors that so many reduced periods can amount to.
  [[nodiscard]] Vec3 max_periods(const Vec3& reduced_periods) const;

 private:
  std::array<bool, 3> repeats_{};
  kernels::Wrapping wrapping_{};
  Mat3 dual_{};
  Vec3 density_{};  // Lattice planes per unit length, across each of the caller's vectors.
  Vec3 reduced_density_{};
  Vec3 reduced_lengths_{};
};

/// "a", "b" or "c".
const char* axis_name(std::size_t axis);

}  // namespace nearcell
