// The caller's points, checked and moved into the home cell a block at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "geometry/lattice.hpp"
#include "grid/attributes.hpp"
#include "grid/point_reader.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// A few points in a form that kernels take, small enough for the stack and the first cache.
class PointBlock {
 public:
  static constexpr std::size_t kCapacity = 384;

  /// Holds at(0) to at(size - 1). `size` must not be zero.
  template <class At>
  void fill(std::size_t size, const At& at) {
    for (std::size_t k = 0; k < size; ++k) {
      const Vec3 point = at(k);
      for (std::size_t c = 0; c < 3; ++c) axis_[c][k] = point[c];
    }
    for (auto& values : axis_) std::fill_n(&values[size], kernels::kPadding, values[0]);
    size_ = size;
  }

  kernels::Columns<double> columns() {
    return {{axis_[0].data(), axis_[1].data(), axis_[2].data()}, size_};
  }

 private:
  alignas(kCacheLine) std::array<std::array<double, kCapacity + kernels::kPadding>, 3> axis_;
  std::size_t size_ = 0;
};

/// How far the points lay from the home cell, which bounds their shifts and their rounding errors.
struct Drift {
  Vec3 reduced_periods{};  ///< The most taken off any point, along each reduced vector.
  Vec3 fractions{};        ///< No point's fractional coordinates are larger than these.

  void include(const Drift& other);
};

/// What is known of a set of points without looking at any.
struct Spread {
  Box box;  ///< Of the wrapped points.
  Drift drift;
};

/// Throws InputError, which names the point as `noun` `i`, if a coordinate is invalid.
void check_coordinates(const Vec3& point, const char* noun, std::size_t i);

/// The same if the point lies too many periods away. Otherwise returns how many.
Vec3 check_fractions(const Lattice& lattice, const Vec3& point, const char* noun, std::size_t i);

/// Nothing is copied: a block is read and wrapped again whenever it is needed, which costs less
/// than a round trip through memory.
class WrappedPoints {
 public:
  /// `noun` names one of the points in errors. Their shape must have been checked. So many of them
  /// may be the same as were `admitted` before, and then count as that except in drift().
  void reset(const Points& points, const char* noun, const Lattice& lattice,
             const kernels::Kernels& kernels, const Team& team, std::size_t admitted = 0);

  /// Loads points that have not been seen yet: checks them, and records their periods.
  void admit(std::size_t first, std::size_t count, PointBlock& block, const Worker& worker);

  /// Admits them all, and calls use(the first one's index, block) for each block.
  template <class Use>
  void admit_all(Team& team, const Use& use) {
    team.for_ranges(size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
      PointBlock block;
      for (std::size_t first = begin; first < end; first += PointBlock::kCapacity) {
        admit(first, std::min(end - first, PointBlock::kCapacity), block, worker);
        use(first, block);
      }
    });
  }

  [[nodiscard]] bool is_skipped(std::size_t i) const {
    return skip_invalid &&
           !std::ranges::all_of(reader_[i], [](double x) { return std::isfinite(x); });
  }

  /// Loads the given points. Returns false, without wrapping them, if a coordinate is invalid.
  bool load(std::span<const std::uint32_t> indices, PointBlock& block) const;

  [[nodiscard]] std::size_t size() const { return reader_.size(); }
  [[nodiscard]] const PointReader& originals() const { return reader_; }

  // Once all points have been admitted:

  /// What was taken off each point to wrap it. Null in open space.
  [[nodiscard]] const Periods* periods() const { return periodic_ ? periods_.data() : nullptr; }
  [[nodiscard]] Drift drift() const;

  /// Whether to admit a point that is not finite, as if it were at the origin.
  bool skip_invalid = false;

 private:
  PointReader reader_;
  const char* noun_ = nullptr;
  std::size_t first_number_ = 0;
  const Lattice* lattice_ = nullptr;
  const kernels::Kernels* kernels_ = nullptr;
  bool periodic_ = false;
  Buffer<Periods> periods_;
  PerWorker<Drift> drift_;
};

}  // namespace nearcell
