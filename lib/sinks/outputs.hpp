// What the storing sinks share: which outputs are wanted, and how a row's are written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "search/scene.hpp"
#include "search/sink.hpp"

namespace nearcell {

/// What to give besides the indices.
struct Outputs {
  bool shifts = false;
  bool distances = false;
  bool vectors = false;

  [[nodiscard]] bool any() const { return shifts || distances || vectors; }
};

/// Where to write the outputs of a row. Null ones are skipped.
struct RowOutputs {
  std::int32_t* shifts;
  double* squared_distances;
  double* vectors;
  std::size_t width;  ///< Of a shift and a vector: 2 or 3.
};

void write_outputs(const Scene& scene, std::uint32_t row, const std::uint32_t* indices,
                   const std::uint32_t* images, std::size_t count, const RowOutputs& out);

/// The `values` of the entries of all rows of `hits`, one row after another, in scratch.
inline const std::uint32_t* expand(const Scene& scene, const Hits& hits,
                                   const std::uint32_t* values, Worker& worker) {
  auto* entries = worker.scratch.take<std::uint32_t>(hits.total);
  scene.kernels().expand_hits(hits.bits, values, entries);
  return entries;
}

}  // namespace nearcell
