// What the sinks share: how a block's entries are numbered, measured and rounded.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "geometry/pair_evaluator.hpp"
#include "results/sink.hpp"

namespace nearcell {

inline bool has_outputs(const SearchOptions& options) {
  return options.shifts || options.distances || options.vectors;
}

/// Throws InputError for a finite number that float cannot hold.
inline void round_to_float(const double* values, std::size_t count, void* floats) {
  auto* out = static_cast<float*>(floats);
  int overflows = 0;
  for (std::size_t k = 0; k < count; ++k) {
    out[k] = static_cast<float>(values[k]);
    overflows |= static_cast<int>(std::abs(out[k]) > std::numeric_limits<float>::max());
  }
  if (overflows != 0) throw InputError("a distance is too large for float32");
}

/// What entries hold for the columns of `hits`. Lives in `scratch`.
inline const std::uint32_t* numbered(const Hits& hits, const ListShape& shape, Arena& scratch) {
  if (shape.first_number == 0) return hits.indices;
  auto* numbers = scratch.take<std::uint32_t>(hits.bits.columns);
  for (std::size_t k = 0; k < hits.bits.columns; ++k)
    numbers[k] = hits.indices[k] + shape.first_number;
  return numbers;
}

/// The entries of a block, row after row, ready to be measured. Lives in `scratch`.
class BlockEntries {
 public:
  BlockEntries(const PairGeometry& geometry, const Hits& hits, Arena& scratch,
               const PairEvaluator::Needs& needs = {})
      : hits_(hits),
        evaluator_(geometry, {hits.indices, hits.bits.columns}, hits.images, scratch, needs),
        columns_(scratch.take<std::uint32_t>(hits.total)) {
    geometry.kernels->list_hits(hits.bits, columns_);
    starts_[0] = 0;
    for (std::size_t r = 0; r < hits.bits.rows; ++r) starts_[r + 1] = starts_[r] + hits.counts[r];
  }

  /// Where row r starts among the block's entries.
  [[nodiscard]] std::size_t start(std::size_t r) const { return starts_[r]; }
  [[nodiscard]] std::span<const std::uint32_t> columns(std::size_t r) const {
    return {columns_ + starts_[r], hits_.counts[r]};
  }
  [[nodiscard]] const PairEvaluator& evaluator() const { return evaluator_; }

  /// As PairEvaluator::write_vectors, for all rows, into arrays for the whole block with three
  /// numbers an entry.
  void write_all_vectors(std::int32_t* shifts, double* vectors, std::size_t ahead = 0) const {
    for (std::size_t r = 0; r < hits_.bits.rows; ++r) {
      evaluator_.write_vectors(hits_.rows[r], columns(r),
                               {.shifts = shifts != nullptr ? shifts + 3 * starts_[r] : nullptr,
                                .vectors = vectors != nullptr ? vectors + 3 * starts_[r] : nullptr,
                                .ahead = ahead});
    }
  }

 private:
  const Hits& hits_;
  PairEvaluator evaluator_;
  std::uint32_t* columns_;
  std::array<std::size_t, Hits::kMaxRows + 1> starts_;
};

}  // namespace nearcell
