// Periodic shifts, and the compact form in which a list keeps them.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>

namespace nearcell {

/// Whole periods along a, b and c. The third is zero in 2-D.
using Shift = std::array<std::int32_t, 3>;

namespace detail {

/// Whole periods modulo 2^32. A shift is a sum of three of these, and fits 32 bits even where, in a
/// very skewed cell, they do not.
using Periods = std::array<std::uint32_t, 3>;

/// The shift of an entry, from its image and from what wrapping took off its two points.
inline Shift decode_shift(const Periods& image, const Periods& from, const Periods& to) {
  const auto along = [&](std::size_t k) {
    return static_cast<std::int32_t>(image[k] + from[k] - to[k]);
  };
  return {along(0), along(1), along(2)};
}

/// Finds the point in an entry that may count from another number than 0, and carry a host's tags.
struct Numbering {
  std::uint32_t first = 0;
  std::uint32_t mask = 0;

  [[nodiscard]] std::uint32_t index_of(std::int32_t entry) const {
    return (static_cast<std::uint32_t>(entry) & mask) - first;
  }
};

}  // namespace detail

/// The shifts of one row. A list keeps a four-byte image code an entry, and this decodes them.
class RowShifts {
 public:
  [[nodiscard]] std::size_t size() const { return indices_.size(); }

  [[nodiscard]] Shift operator[](std::size_t k) const {
    assert(k < size() && "the list has no shifts, or the row is shorter");
    if (point_periods_ == nullptr) return {};
    return detail::decode_shift(image_periods_[images_[k]], own_periods_,
                                point_periods_[numbering_.index_of(indices_[k])]);
  }

 private:
  friend class NeighborList;

  std::span<const std::int32_t> indices_;
  const std::uint32_t* images_ = nullptr;
  const detail::Periods* image_periods_ = nullptr;
  const detail::Periods* point_periods_ = nullptr;  // Null in open space.
  detail::Periods own_periods_{};
  detail::Numbering numbering_;
};

}  // namespace nearcell
