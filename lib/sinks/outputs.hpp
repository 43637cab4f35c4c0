// What the sinks share: which outputs are wanted, and how a block's rows are measured.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "search/entries.hpp"
#include "search/sink.hpp"

namespace nearcell {

/// What to give besides the indices.
struct Outputs {
  bool shifts = false;
  bool distances = false;
  bool vectors = false;

  [[nodiscard]] bool any() const { return shifts || distances || vectors; }

  /// What an entry takes in flat arrays, with its index.
  [[nodiscard]] double flat_bytes(std::size_t dimension) const {
    return 4 + (distances ? 8 : 0) +
           static_cast<double>(dimension) * ((shifts ? 4 : 0) + (vectors ? 8 : 0));
  }
};

struct ListShape {
  std::size_t rows;
  std::size_t dimension;
  std::size_t first_row;

  static ListShape of(const Scene& scene) {
    return {scene.rows(), scene.dimension(), scene.first_row()};
  }
};

/// What entries hold for the columns of `hits`. Lives in `scratch`.
inline const std::uint32_t* numbered(const Hits& hits, PointNumbers number_of, Arena& scratch) {
  if (number_of.first == 0 && number_of.table == nullptr) return hits.indices;
  auto* numbers = scratch.take<std::uint32_t>(hits.bits.columns);
  std::transform(hits.indices, hits.indices + hits.bits.columns, numbers, number_of);
  return numbers;
}

/// The entries of a block, row after row, ready to be measured. Lives in `scratch`.
class BlockEntries {
 public:
  BlockEntries(const Ruler& ruler, const Hits& hits, Arena& scratch,
               const EntryMeter::Needs& needs = {})
      : hits_(hits),
        meter_(ruler, {hits.indices, hits.bits.columns}, hits.images, scratch, needs),
        columns_(scratch.take<std::uint32_t>(hits.total)) {
    ruler.kernels->list_hits(hits.bits, columns_);
    starts_[0] = 0;
    for (std::size_t r = 0; r < hits.bits.rows; ++r) starts_[r + 1] = starts_[r] + hits.counts[r];
  }

  /// Where row r starts among the block's entries.
  [[nodiscard]] std::size_t start(std::size_t r) const { return starts_[r]; }
  [[nodiscard]] std::span<const std::uint32_t> columns(std::size_t r) const {
    return {columns_ + starts_[r], hits_.counts[r]};
  }
  [[nodiscard]] const EntryMeter& meter() const { return meter_; }

  /// As EntryMeter::place, for all rows, into arrays for the whole block with three numbers an
  /// entry.
  void place_all(std::int32_t* shifts, double* vectors, std::size_t ahead = 0) const {
    for (std::size_t r = 0; r < hits_.bits.rows; ++r) {
      meter_.place(hits_.rows[r], columns(r),
                   {.shifts = shifts != nullptr ? shifts + 3 * starts_[r] : nullptr,
                    .vectors = vectors != nullptr ? vectors + 3 * starts_[r] : nullptr,
                    .ahead = ahead});
    }
  }

 private:
  const Hits& hits_;
  EntryMeter meter_;
  std::uint32_t* columns_;
  std::array<std::size_t, Hits::kMostRows + 1> starts_;
};

}  // namespace nearcell
