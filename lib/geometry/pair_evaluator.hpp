// Shifts, vectors and distances, by the distance formula on the caller's own coordinates.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "geometry/lattice.hpp"
#include "geometry/point_reader.hpp"

namespace nearcell {

using kernels::Measures;

inline bool is_within(double squared_distance, double squared_cutoff, bool inclusive) {
  return (squared_distance < squared_cutoff) | (inclusive & (squared_distance == squared_cutoff));
}

/// Throws InputError if float cannot hold it.
void check_fits_float(double distance);

/// All that it takes to measure an entry from its row, its index and its image code.
struct PairGeometry {
  const kernels::Kernels* kernels = nullptr;
  Mat3 lattice{};
  PointReader points{};
  PointReader queries{};
  // What wrapping took off the points, null in open space, and the periods of each image.
  const Periods* point_periods = nullptr;
  const Periods* query_periods = nullptr;
  std::span<const Periods> image_periods{};
  bool any_wrapped = true;  ///< If not, all periods of points and queries are zero.

  /// The image code of the home cell, which is the middle one.
  [[nodiscard]] std::uint32_t home() const {
    return static_cast<std::uint32_t>(image_periods.size() / 2);
  }

  void prefetch_row(std::size_t row) const {
    queries.prefetch(row);
    if (any_wrapped && query_periods != nullptr) kernels::prefetch(query_periods + row);
  }
};

/// Images of points, which the entries of many rows are drawn from.
struct SiteList {
  std::span<const std::uint32_t> indices;
  const std::uint32_t* images;  ///< Not read in open space.
};

/// Reading the caller's arrays once a site, and not once an entry, saves most cache misses.
class PairEvaluator {
 public:
  /// Lives in `scratch`, and borrows the geometry. Without `positions` it writes only indices and
  /// shifts. The indices count from `first_number`.
  PairEvaluator(const PairGeometry& geometry, const SiteList& list, Arena& scratch,
                bool positions = true, std::uint32_t first_number = 0);

  [[nodiscard]] const PairGeometry& geometry() const { return geometry_; }

  /// The same, but perhaps quicker, for entries that are all among these sites.
  [[nodiscard]] PairEvaluator among(std::span<const std::uint32_t> sites) const;

  [[nodiscard]] kernels::RowOfSites entries_of(std::uint32_t row,
                                               std::span<const std::uint32_t> sites,
                                               std::size_t first = 0, std::size_t ahead = 0) const {
    const Periods* periods = geometry_.any_wrapped ? geometry_.query_periods : nullptr;
    return {geometry_.queries[row],
            periods != nullptr ? detail::decode_shift({}, periods[row], {}) : Shift{}, sites, first,
            ahead};
  }

  void measure(std::span<const kernels::RowOfSites> rows, const Measures& out) const;
  void measure(std::uint32_t row, std::span<const std::uint32_t> sites, const Measures& out) const {
    measure(std::array{entries_of(row, sites)}, out);
  }

 private:
  void prepare_shifts(std::span<const kernels::Sites::Image> images, Arena& scratch);

  const PairGeometry& geometry_;
  kernels::Sites sites_{};
  const bool* is_shifted_ = nullptr;
};

}  // namespace nearcell
