// What the sinks share: which outputs are wanted, and how a block's rows are measured.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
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

/// Calls use(r, columns, meter) for each row of `hits`, with the columns of its entries.
template <class Use>
void measure_rows(const Ruler& ruler, const Hits& hits, Arena& scratch, const Use& use) {
  const Arena::Scope scope(scratch);
  const std::size_t width = hits.bits.columns;
  const EntryMeter meter(ruler, {hits.indices, width}, hits.images, scratch);
  auto* every_column = scratch.take<std::uint32_t>(width);
  auto* columns = scratch.take<std::uint32_t>(hits.total);
  std::iota(every_column, every_column + width, 0);
  ruler.kernels->expand_hits(hits.bits, every_column, columns);
  for (std::size_t r = 0; r < hits.bits.rows; columns += hits.counts[r++]) {
    use(r, std::span<const std::uint32_t>(columns, hits.counts[r]), meter);
  }
}

}  // namespace nearcell
