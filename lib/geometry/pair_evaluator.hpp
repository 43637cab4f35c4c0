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
  return inclusive ? squared_distance <= squared_cutoff : squared_distance < squared_cutoff;
}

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

  /// The image code of the home cell, which is the middle one.
  [[nodiscard]] std::uint32_t home() const {
    return static_cast<std::uint32_t>(image_periods.size() / 2);
  }

  void prefetch_row(std::size_t row) const {
    queries.prefetch(row);
    if (query_periods != nullptr) kernels::prefetch(query_periods + row);
  }
};

/// Measures rows that draw their entries from one set of candidates.
class PairEvaluator {
 public:
  /// What is to be written besides shifts.
  struct Needs {
    bool vectors = true;                     ///< Or distances.
    const std::uint32_t* numbers = nullptr;  ///< What Measures::indices gets for each candidate.
  };

  /// For entries among the given candidates. Lives in `scratch`, and borrows the geometry.
  PairEvaluator(const PairGeometry& geometry, std::span<const std::uint32_t> indices,
                const std::uint32_t* images, Arena& scratch, const Needs& needs);
  PairEvaluator(const PairGeometry& geometry, std::span<const std::uint32_t> indices,
                const std::uint32_t* images, Arena& scratch)
      : PairEvaluator(geometry, indices, images, scratch, Needs()) {}

  /// Measures the entries of `row` that are at the given columns of the candidates.
  void measure(std::uint32_t row, std::span<const std::uint32_t> columns,
               const Measures& out) const;

  /// The same without the distances. For many rows, it is quicker to get those afterwards, from the
  /// vectors.
  void write_vectors(std::uint32_t row, std::span<const std::uint32_t> columns,
                     const Measures& out) const {
    const Periods* periods = geometry_.query_periods;
    const Shift own = periods != nullptr ? detail::decode_shift({}, periods[row], {}) : Shift{};
    geometry_.kernels->measure_sites(sites_, {geometry_.queries[row], own, columns},
                                     geometry_.lattice, out);
  }

 private:
  const PairGeometry& geometry_;
  /// Reading the caller's arrays once a candidate, and not once an entry, saves most cache misses.
  kernels::Sites sites_;
  double* vectors_;  // For one row at a time.
};

}  // namespace nearcell
