// Shifts, vectors and distances, by the contract's formula on the caller's own coordinates.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "search/scene.hpp"

namespace nearcell {

using kernels::Measures;

/// Measures rows that draw their entries from one set of candidates.
class EntryMeter {
 public:
  /// For entries among the given candidates. Lives in `scratch`.
  EntryMeter(const Scene& scene, std::span<const std::uint32_t> indices,
             const std::uint32_t* images, Arena& scratch);

  /// Measures the entries of `row` that are at the given places among the candidates.
  void measure(std::uint32_t row, std::span<const std::uint32_t> columns,
               const Measures& out) const;

 private:
  /// Reading the caller's arrays once a candidate, and not once an entry, saves most cache misses.
  struct Candidate {
    Vec3 position;
    Shift shift;  ///< As seen from a point in the home cell.
  };

  const Scene& scene_;
  const Candidate* candidates_;
  bool any_shift_ = false;
  // For one row at a time.
  std::array<double*, 3> positions_{};
  std::array<std::int32_t*, 3> shifts_{};
};

}  // namespace nearcell
