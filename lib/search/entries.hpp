// Shifts, vectors and distances, by the contract's formula on the caller's own coordinates.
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
};

/// Measures rows that draw their entries from one set of candidates.
class EntryMeter {
 public:
  /// For entries among the given candidates. Lives in `scratch`, and borrows the ruler.
  EntryMeter(const Ruler& ruler, std::span<const std::uint32_t> indices,
             const std::uint32_t* images, Arena& scratch);

  /// Measures the entries of `row` that are at the given places among the candidates.
  void measure(std::uint32_t row, std::span<const std::uint32_t> columns,
               const Measures& out) const;

 private:
  const Ruler& ruler_;
  /// Reading the caller's arrays once a candidate, and not once an entry, saves most cache misses.
  kernels::Sites sites_;
  double* vectors_;  // For one row at a time.
};

}  // namespace nearcell
