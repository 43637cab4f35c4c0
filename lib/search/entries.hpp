// Shifts, vectors and distances, by the distance formula on the caller's own coordinates.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "geometry/lattice.hpp"
#include "grid/point_reader.hpp"

namespace nearcell {

using kernels::Measures;

inline bool is_within(double squared_distance, double squared_cutoff, bool inclusive) {
  return inclusive ? squared_distance <= squared_cutoff : squared_distance < squared_cutoff;
}

/// All that it takes to measure an entry from its row, its index and its image code.
struct Ruler {
  const kernels::Kernels* kernels = nullptr;
  Mat3 lattice{};
  PointReader points{};
  PointReader queries{};
  // What wrapping took off the points, null in open space, and the periods of each image.
  const Periods* point_periods = nullptr;
  const Periods* query_periods = nullptr;
  const Periods* image_periods = nullptr;

  void prefetch_row(std::size_t row) const {
    queries.prefetch(row);
    if (query_periods != nullptr) kernels::prefetch(query_periods + row);
  }
};

/// Measures rows that draw their entries from one set of candidates.
class EntryMeter {
 public:
  /// What is to be written besides shifts.
  struct Needs {
    bool vectors = true;                     ///< Or distances.
    const std::uint32_t* numbers = nullptr;  ///< What Measures::indices gets for each candidate.
  };

  /// For entries among the given candidates. Lives in `scratch`, and borrows the ruler.
  EntryMeter(const Ruler& ruler, std::span<const std::uint32_t> indices,
             const std::uint32_t* images, Arena& scratch, const Needs& needs);
  EntryMeter(const Ruler& ruler, std::span<const std::uint32_t> indices,
             const std::uint32_t* images, Arena& scratch)
      : EntryMeter(ruler, indices, images, scratch, Needs()) {}

  /// Measures the entries of `row` that are at the given places among the candidates.
  void measure(std::uint32_t row, std::span<const std::uint32_t> columns,
               const Measures& out) const;

  /// The same without the distances. For many rows, it is quicker to get those afterwards, from the
  /// vectors.
  void place(std::uint32_t row, std::span<const std::uint32_t> columns, const Measures& out) const {
    const Periods* periods = ruler_.query_periods;
    const Shift own = periods != nullptr ? detail::decode_shift({}, periods[row], {}) : Shift{};
    ruler_.kernels->measure_sites(sites_, {ruler_.queries[row], own, columns}, ruler_.lattice, out);
  }

 private:
  const Ruler& ruler_;
  /// Reading the caller's arrays once a candidate, and not once an entry, saves most cache misses.
  kernels::Sites sites_;
  double* vectors_;  // For one row at a time.
};

}  // namespace nearcell
