#include "search/radius_block.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "search/entries.hpp"

namespace nearcell {

namespace {

// Bounds the scratch that a sink needs for one call, where rows are very long.
constexpr std::size_t kMostBits = std::size_t{1} << 18;

void set_bit(std::uint64_t* row, std::size_t column, bool value) {
  const std::uint64_t bit = std::uint64_t{1} << (column % 64);
  row[column / 64] = (row[column / 64] & ~bit) | (value ? bit : 0);
}

void clear_before(std::uint64_t* row, std::size_t column) {
  std::fill_n(row, column / 64, 0);
  row[column / 64] &= ~std::uint64_t{0} << (column % 64);
}

Cloud slice(const Cloud& cloud, std::size_t first, std::size_t size) {
  return {{cloud.axis[0] + first, cloud.axis[1] + first, cloud.axis[2] + first},
          cloud.tag + first,
          size};
}

}  // namespace

std::size_t RadiusBlocks::search(const Block& block, const Frame& frame) const {
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const Cloud& candidates = block.candidates;
  const std::size_t columns = candidates.size;
  Hits hits{};
  if (demand.indices) hits.indices = tile.indices({candidates.tag, columns}, scratch);
  if (demand.images) hits.images = tile.images({candidates.tag, columns}, scratch);

  auto* norms = scratch.take<float>(columns);
  const auto origin = middle(block.box);
  scene.kernels().center(candidates, origin, norms);
  const ErrorBand band = frame.band(block.box);

  const std::size_t step = columns * Hits::kMostRows <= kMostBits
                               ? Hits::kMostRows
                               : std::max<std::size_t>(kMostBits / columns / 4, 1) * 4;
  hits.bits.columns = columns;
  hits.bits.words =
      scratch.take<std::uint64_t>(std::min(step, block.queries.size) * hits.bits.words_per_row());
  std::size_t entries = 0;
  for (std::size_t first = 0; first < block.queries.size; first += step) {
    hits.bits.rows = std::min(step, block.queries.size - first);
    search_rows({slice(block.queries, first, hits.bits.rows), candidates, norms, origin, band.inner,
                 band.width},
                hits);
    entries += hits.total;
  }
  return entries;
}

void RadiusBlocks::search_rows(const kernels::DistanceTest& test, Hits& hits) const {
  const auto& kernels = scene.kernels();
  const Arena::Scope scope(worker.scratch);
  const kernels::BitMatrix& bits = hits.bits;
  std::array<std::uint32_t, Hits::kMostRows> counts;

  // The candidates are in the order of a row, so a half list is whatever follows the point itself.
  const bool has_own = !scene.has_separate_queries();
  std::array<std::uint32_t, Hits::kMostRows> own;
  if (has_own) {
    for (std::size_t q = 0; q < bits.rows; ++q) own[q] = tile.own_tag(test.queries.tag[q]);
    auto* scratch = worker.scratch.take<std::uint32_t>(bits.columns / kernels::kPadding);
    kernels.locate(test.candidates, {own.data(), bits.rows}, scratch, own.data());
  }

  if (bits.columns > 0) {
    const std::uint64_t doubtful = kernels.mark_hits(test, rules.half ? own.data() : nullptr, bits);
    if (doubtful != 0) settle_doubts(test, doubtful, bits);
  }
  if (has_own) {
    for (std::size_t q = 0; q < bits.rows; ++q) {
      if (rules.half) clear_before(bits.row(q), own[q]);
      if (!rules.include_self) set_bit(bits.row(q), own[q], false);
    }
  }

  hits.total = kernels.count_hits(bits, counts.data());
  hits.rows = test.queries.tag;
  hits.counts = counts.data();
  sink.take(hits, worker);
}

/// Decides by the contract's formula the candidates that floats could not, for all `doubtful` rows.
void RadiusBlocks::settle_doubts(const kernels::DistanceTest& test, std::uint64_t doubtful,
                                 const kernels::BitMatrix& bits) const {
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const auto most = static_cast<std::size_t>(std::popcount(doubtful)) * bits.columns;
  auto* columns = scratch.take<std::uint32_t>(most);
  std::array<std::size_t, Hits::kMostRows + 1> starts{};
  for (std::size_t q = 0; q < bits.rows; ++q) {
    const bool in_doubt = ((doubtful >> q) & 1) != 0;
    starts[q + 1] =
        starts[q] + (in_doubt ? scene.kernels().list_doubts(test, q, columns + starts[q]) : 0);
  }

  const std::span tags(scratch.take<std::uint32_t>(starts[bits.rows]), starts[bits.rows]);
  for (std::size_t k = 0; k < tags.size(); ++k) tags[k] = test.candidates.tag[columns[k]];
  const EntryMeter meter(scene, {tile.indices(tags, scratch), tags.size()},
                         tile.images(tags, scratch), scratch);
  auto* squared = scratch.take<double>(tags.size());
  std::iota(tags.begin(), tags.end(), 0);
  const double limit = scene.radius() * scene.radius();
  for (std::size_t q = 0; q < bits.rows; ++q) {
    const std::size_t count = starts[q + 1] - starts[q];
    if (count == 0) continue;
    meter.measure(test.queries.tag[q], tags.subspan(starts[q], count),
                  {.squared_distances = squared});
    for (std::size_t k = 0; k < count; ++k) {
      if (rules.inclusive ? squared[k] <= limit : squared[k] < limit)
        set_bit(bits.row(q), columns[starts[q] + k], true);
    }
  }
}

}  // namespace nearcell
