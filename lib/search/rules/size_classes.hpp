// Points grouped by size, so that small ones need not search as far as large ones.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/buffer.hpp"
#include "index/index.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// A number for each class.
using ByClass = std::array<double, Index::kClasses>;

/// The least and the greatest of some sizes.
struct SizeRange {
  double least = 1e300;
  double greatest = 0;

  void include(const SizeRange& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

/// Class 0 has the largest sizes, and each further class those about a third as large.
class SizeClasses {
 public:
  /// Puts everything in class 0.
  void merge_all() { divided_ = false; }

  /// Classes `count` points by size_of(i), which lies in `range`.
  template <class SizeOf>
  void divide(std::size_t count, const SizeRange& range, const SizeOf& size_of, Team& team) {
    greatest_ = range.greatest;
    divided_ = range.least < range.greatest && steps_down_to(range.least) > 0;
    if (!divided_) return;
    std::uint8_t* classes = classes_.reserve(count);
    team.for_ranges(count, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) classes[i] = class_of_size(size_of(i));
    });
  }

  /// The class of each point. Null if all are in class 0.
  [[nodiscard]] const std::uint8_t* of_points() const {
    return divided_ ? classes_.data() : nullptr;
  }

  [[nodiscard]] std::uint8_t class_of_size(double size) const {
    return divided_ ? steps_down_to(size) : 0;
  }

 private:
  /// The bits of a double rise about as its logarithm does.
  [[nodiscard]] std::uint8_t steps_down_to(double size) const {
    const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(std::abs(x)); };
    const std::uint64_t steps = (bits(greatest_) - bits(size)) / kStep;
    return static_cast<std::uint8_t>(std::min<std::uint64_t>(steps, Index::kClasses - 1));
  }

  /// Narrower classes test fewer pairs, but each gathers its candidates anew.
  static constexpr auto kStep = static_cast<std::uint64_t>(1.7 * 0x1p52);

  bool divided_ = false;
  double greatest_ = 0;
  Buffer<std::uint8_t> classes_;
};

}  // namespace nearcell
