// The caller's points, checked and moved into the home cell a few at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "geometry/attributes.hpp"
#include "geometry/lattice.hpp"
#include "geometry/point_reader.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// A few points in a form that kernels take, small enough for the stack and the first cache.
class LoadedPoints {
 public:
  static constexpr std::size_t kCapacity = 384;

  /// Holds at(0) to at(size - 1). `size` must not be zero.
  template <class At>
  void fill(std::size_t size, const At& at) {
    for (std::size_t k = 0; k < size; ++k) {
      const Vec3 point = at(k);
      for (std::size_t c = 0; c < 3; ++c) axis_[c][k] = point[c];
    }
    size_ = size;
    pad();
  }

  /// Wrapping leaves part of the padding where it was.
  void pad() {
    for (auto& values : axis_) std::fill_n(&values[size_], kernels::kPadding, values[0]);
  }

  void read(const PointReader& points, std::size_t first, std::size_t size) {
    points.with_points(
        [&](const auto at) { fill(size, [&](std::size_t k) { return at(first + k); }); });
  }

  /// Moves them into the home cell. Returns the most periods taken off along each reduced vector.
  Vec3 wrap(const Lattice& lattice, const kernels::Kernels& kernels) {
    LoadedPoints unused;
    return lattice.is_periodic() ? kernels.wrap(lattice.wrapping(), columns(), unused.columns())
                                 : Vec3{};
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

/// Throws InputError, which names the point as number i of its set, if a coordinate is invalid.
void check_coordinates(const Vec3& point, const SetName& name, std::size_t i);

/// The same if the point lies too many periods away. Otherwise returns how many.
Vec3 check_fractions(const Lattice& lattice, const Vec3& point, const SetName& name, std::size_t i);

/// Nothing is copied: points are read and wrapped again whenever they are needed, which costs less
/// than a round trip through memory.
class WrappedPoints {
 public:
  /// Their shape must have been checked. The first
  /// `checked` points may be those of the last call, and then need no second check. drift() leaves
  /// them out.
  void reset(const Points& points, const SetName& name, const Lattice& lattice,
             const kernels::Kernels& kernels, const Team& team, std::size_t checked = 0);

  /// Loads points that have not been seen yet: checks them, and records their periods.
  void check_and_load(std::size_t first, std::size_t count, LoadedPoints& loaded,
                      const Worker& worker);

  /// Checks them all, and calls use(the first one's index, LoadedPoints) for each few.
  template <class Use>
  void check_all(Team& team, const Use& use) {
    team.for_ranges(size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
      LoadedPoints loaded;
      for (std::size_t first = begin; first < end; first += LoadedPoints::kCapacity) {
        check_and_load(first, std::min(end - first, LoadedPoints::kCapacity), loaded, worker);
        use(first, loaded);
      }
    });
  }

  [[nodiscard]] bool is_skipped(std::size_t i) const {
    return skip_invalid &&
           !std::ranges::all_of(reader_[i], [](double x) { return std::isfinite(x); });
  }

  /// Loads the given points. Returns false, without wrapping them, if a coordinate is invalid.
  bool load(std::span<const std::uint32_t> indices, LoadedPoints& loaded) const;

  /// The same without checking or wrapping.
  void read(std::span<const std::uint32_t> indices, LoadedPoints& loaded) const;

  [[nodiscard]] std::size_t size() const { return reader_.size(); }
  [[nodiscard]] const PointReader& originals() const { return reader_; }

  // Once all points have been checked:

  /// What was taken off each point to wrap it. Null in open space.
  [[nodiscard]] const Periods* periods() const { return periodic_ ? periods_.data() : nullptr; }
  [[nodiscard]] Drift drift() const;

  /// Whether to accept a point that is not finite, as if it were at the origin.
  bool skip_invalid = false;

 private:
  PointReader reader_;
  SetName name_{};
  std::size_t first_number_ = 0;
  const Lattice* lattice_ = nullptr;
  const kernels::Kernels* kernels_ = nullptr;
  bool periodic_ = false;
  Buffer<Periods> periods_;
  PerWorker<Drift> drift_;
};

}  // namespace nearcell
