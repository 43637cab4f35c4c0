// What the sinks share: how a block's entries are numbered and measured.
#pragma once

#include <array>

#include <cstddef>
#include <cstdint>

#include <span>

#include "geometry/pair_evaluator.hpp"
#include "results/sink.hpp"

namespace nearcell {

inline bool has_outputs(const SearchOptions& options) {
  return options.shifts || options.distances || options.vectors;
}

/// What entries hold for the columns of `hits`. Lives in `scratch`.
inline const std::uint32_t* numbered(const Hits& hits, const ListShape& shape, Arena& scratch) {
  if (shape.first_number == 0) return hits.indices;
  auto* numbers = scratch.take<std::uint32_t>(hits.bits.columns);
  for (std::size_t k = 0; k < hits.bits.columns; ++k)
    numbers[k] = hits.indices[k] + shape.first_number;
  return numbers;
}

/// The entries of a block, ready to be measured. Lives in `scratch`.
class BlockEntries {
 public:
  /// The hits must have a tile, with an evaluator. `ahead` is as in RowOfSites.
  BlockEntries(const Hits& hits, Arena& scratch, std::size_t ahead = 0)
      : rows(scratch.take<kernels::RowOfSites>(hits.bits.rows), hits.bits.rows),
        evaluator_(hits.tile->evaluator->among({hits.sites, hits.bits.columns})) {
    const PairGeometry& geometry = evaluator_.geometry();
    for (std::size_t r = 0; r < rows.size(); ++r) geometry.prefetch_row(hits.rows[r]);
    auto* sites = scratch.take<std::uint32_t>(hits.total);
    geometry.kernels->expand_hits(hits.bits, hits.counts, hits.sites, sites);
    for (std::size_t r = 0, first = 0; r < rows.size(); first += hits.counts[r++])
      rows[r] = evaluator_.entries_of(hits.rows[r], {sites + first, hits.counts[r]}, first, ahead);
  }

  void measure(const Measures& out) const { evaluator_.measure(rows, out); }

  /// At first, each has all its entries, and follows the one before it in the outputs.
  std::span<kernels::RowOfSites> rows;

 private:
  PairEvaluator evaluator_;
};

}  // namespace nearcell
