#include "search/radius_block.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "search/block_limits.hpp"
#include "search/entries.hpp"

namespace nearcell {

namespace {

// Bounds the scratch that a sink needs for one call, where rows are very long.
constexpr std::size_t kMostBits = std::size_t{1} << 18;

}  // namespace

std::size_t RadiusBlocks::search(const Block& block, const Frame& frame) const {
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const Cloud& candidates = block.candidates;
  const std::size_t columns = candidates.size;
  Hits hits{};
  const bool has_limits = scene.cutoffs().rule() != Cutoff::Rule::kRadius;
  if (demand.indices || has_limits || rules.filter != nullptr)
    hits.indices = tile.indices({candidates.tag, columns}, scratch);
  if (demand.images) hits.images = tile.images({candidates.tag, columns}, scratch);

  auto* norms = scratch.take<float>(columns);
  const auto origin = middle(block.box);
  scene.kernels().center(candidates, origin, norms);
  const BlockLimits limits(scene, block, frame, hits.indices, norms, scratch);
  const ErrorBand band = limits.band();

  const std::size_t step = columns * Hits::kMostRows <= kMostBits
                               ? Hits::kMostRows
                               : std::max<std::size_t>(kMostBits / columns / 4, 1) * 4;
  hits.bits.columns = columns;
  hits.bits.words =
      scratch.take<std::uint64_t>(std::min(step, block.queries.size) * hits.bits.words_per_row());
  std::size_t entries = 0;
  for (std::size_t first = 0; first < block.queries.size; first += step) {
    team.check_stop();
    const Arena::Scope rows_scope(scratch);
    hits.bits.rows = std::min(step, block.queries.size - first);
    const Cloud queries = block.queries.slice(first, hits.bits.rows);
    search_rows({queries, candidates, norms, origin, band.inner, band.width,
                 limits.of_rows({queries.tag, queries.size}, scratch)},
                hits);
    entries += hits.total;
  }
  return entries;
}

void RadiusBlocks::search_rows(const kernels::DistanceTest& test, Hits& hits) const {
  const auto& kernels = scene.kernels();
  const kernels::BitMatrix& bits = hits.bits;
  std::array<std::uint32_t, Hits::kMostRows> counts;

  if (rules.filter != nullptr) rules.filter->expect({test.queries.tag, bits.rows});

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
      if (rules.half) bits.clear_before(q, own[q]);
      if (!rules.include_self) bits.clear(q, own[q]);
    }
  }

  hits.rows = test.queries.tag;
  if (rules.filter != nullptr && bits.columns > 0)
    rules.filter->apply(hits, tile, test.candidates, worker);

  hits.total = kernels.count_hits(bits, counts.data());
  hits.counts = counts.data();
  sink.take(hits, worker);
}

/// Decides by the distance formula the candidates that floats could not, for all `doubtful` rows.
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
  const std::uint32_t* indices = tile.indices(tags, scratch);
  const EntryMeter meter(scene.ruler(), {indices, tags.size()}, tile.images(tags, scratch),
                         scratch);
  auto* squared = scratch.take<double>(tags.size());
  const std::span places(scratch.take<std::uint32_t>(tags.size()), tags.size());
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t q = 0; q < bits.rows; ++q) {
    const std::size_t first = starts[q];
    if (first == starts[q + 1]) continue;
    const std::uint32_t row = test.queries.tag[q];
    meter.measure(row, places.subspan(first, starts[q + 1] - first),
                  {.squared_distances = squared + first});
    for (std::size_t k = first; k < starts[q + 1]; ++k) {
      if (is_within(squared[k], scene.cutoffs().squared(row, indices[k]), rules.inclusive))
        bits.set(q, columns[k]);
    }
  }
}

}  // namespace nearcell
