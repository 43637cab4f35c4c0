#include "search/radius/block_search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "geometry/pair_evaluator.hpp"
#include "search/radius/block_cutoffs.hpp"

namespace nearcell {

namespace {

// Bounds the scratch that a sink needs for one call, where rows are very long.
constexpr std::size_t kMaxBits = std::size_t{1} << 18;

}  // namespace

std::size_t BlockSearch::search(const Block& block, const TileFrame& frame) const {
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const Cloud candidates = tile.with_tags(block.candidates, scratch);
  const std::size_t columns = candidates.size;
  Hits hits{};
  if (sites != nullptr) std::tie(hits.sites, hits.tile) = std::pair(block.candidates.tag, sites);
  const bool has_limits = context.cutoffs.tested_rule() != Cutoff::Rule::kRadius;
  if (requirements.indices || has_limits || filter.is_active())
    hits.indices = tile.indices({candidates.tag, columns}, scratch);
  if (requirements.images) hits.images = tile.images({candidates.tag, columns}, scratch);

  auto* norms = scratch.take<float>(columns);
  const auto origin = middle(block.box);
  context.kernels.center(candidates, origin, norms);
  const BlockCutoffs limits(context, block, frame, hits.indices, norms, scratch);
  const ErrorBand band = limits.band();

  const std::size_t group = std::max<std::size_t>(requirements.rows_per_group, 4);
  const std::size_t step = columns * Hits::kMaxRows <= kMaxBits
                               ? Hits::kMaxRows
                               : std::max<std::size_t>(kMaxBits / columns / group, 1) * group;
  hits.bits.columns = columns;
  hits.bits.words =
      scratch.take<std::uint64_t>(std::min(step, block.queries.size) * hits.bits.words_per_row());
  std::size_t entries = 0;
  for (std::size_t first = 0; first < block.queries.size; first += step) {
    worker.stop.now();
    const Arena::Scope rows_scope(scratch);
    hits.bits.rows = std::min(step, block.queries.size - first);
    const Cloud queries = block.queries.slice(first, hits.bits.rows);
    hits.rows = tile.rows(queries, scratch);
    search_rows({queries, candidates, norms, origin, band.inner, band.width,
                 limits.of_rows({hits.rows, queries.size}, scratch)},
                hits);
    entries += hits.total;
  }
  return entries;
}

void BlockSearch::search_rows(const kernels::DistanceTest& test, Hits& hits) const {
  const auto& kernels = context.kernels;
  const kernels::BitMatrix& bits = hits.bits;
  auto* counts = worker.scratch.take<std::uint32_t>(bits.rows);

  filter.expect({hits.rows, bits.rows});
  const bool is_half = context.input.is_half();

  // The candidates are in the order of a row, so a half list is whatever follows the point itself.
  const bool has_own = !context.input.has_separate_queries;
  std::array<std::uint32_t, Hits::kMaxRows> own;
  if (has_own) {
    for (std::size_t q = 0; q < bits.rows; ++q) own[q] = tile.own_tag(test.queries.tag[q]);
    auto* scratch = worker.scratch.take<std::uint32_t>(bits.columns / kernels::kPadding);
    kernels.locate(test.candidates, {own.data(), bits.rows}, scratch, own.data());
  }

  if (bits.columns > 0) {
    const std::uint64_t borderline = kernels.mark_hits(test, is_half ? own.data() : nullptr, bits);
    if (borderline != 0) decide_borderline(test, borderline, hits);
  }
  if (has_own) {
    for (std::size_t q = 0; q < bits.rows; ++q) {
      if (is_half) bits.clear_before(q, own[q]);
      if (!context.input.options.include_self) bits.clear(q, own[q]);
    }
  }

  if (filter.is_active() && bits.columns > 0) filter.apply(hits, tile, test.candidates, worker);

  hits.total = kernels.count_hits(bits, counts);
  hits.counts = counts;
  sink.take(hits, worker);
}

/// Decides by the distance formula the candidates that floats could not, for all `borderline` rows.
void BlockSearch::decide_borderline(const kernels::DistanceTest& test, std::uint64_t borderline,
                                    const Hits& hits) const {
  const kernels::BitMatrix& bits = hits.bits;
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const auto most = static_cast<std::size_t>(std::popcount(borderline)) * bits.columns;
  auto* columns = scratch.take<std::uint32_t>(most);
  std::array<std::size_t, Hits::kMaxRows + 1> starts{};
  for (std::size_t q = 0; q < bits.rows; ++q) {
    const bool is_borderline = ((borderline >> q) & 1) != 0;
    starts[q + 1] =
        starts[q] +
        (is_borderline ? context.kernels.list_borderline(test, q, columns + starts[q]) : 0);
  }

  // The sites are either all the candidates, or one for each borderline pair, whichever are fewer.
  const std::size_t pairs = starts[bits.rows];
  std::span<const std::uint32_t> tags(test.candidates.tag, bits.columns);
  std::span<const std::uint32_t> sites(columns, pairs);
  if (pairs < bits.columns) {
    auto* picked = scratch.take<std::uint32_t>(pairs);
    auto* numbers = scratch.take<std::uint32_t>(pairs);
    for (std::size_t k = 0; k < pairs; ++k) picked[k] = tags[columns[k]];
    std::iota(numbers, numbers + pairs, 0);
    tags = {picked, pairs};
    sites = {numbers, pairs};
  }
  const std::uint32_t* indices = tile.indices(tags, scratch);
  const PairEvaluator evaluator(geometry, {{indices, tags.size()}, tile.images(tags, scratch)},
                                scratch);
  auto* squared = scratch.take<double>(pairs);
  auto* limits = scratch.take<double>(pairs);
  auto* rows = scratch.take<kernels::RowOfSites>(bits.rows);
  std::size_t count = 0;
  for (std::size_t q = 0; q < bits.rows; ++q) {
    const std::span of_row = sites.subspan(starts[q], starts[q + 1] - starts[q]);
    if (of_row.empty()) continue;
    rows[count++] = evaluator.entries_of(hits.rows[q], of_row, starts[q]);
    context.cutoffs.list_squared(hits.rows[q], indices, of_row, limits + starts[q]);
  }
  evaluator.measure({rows, count}, {.squared_distances = squared});
  const bool inclusive = context.input.options.inclusive;
  for (std::size_t q = 0; q < bits.rows; ++q) {
    std::uint64_t* words = bits.row(q);
    // Without a branch, since the outcome cannot be predicted.
    for (std::size_t k = starts[q], end = starts[q + 1]; k < end; ++k)
      words[columns[k] / 64] |= std::uint64_t{is_within(squared[k], limits[k], inclusive)}
                                << columns[k] % 64;
  }
}

}  // namespace nearcell
