#include "results/summary_sink.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace nearcell {

SummarySink& SummarySink::open(Summary& summary, const SearchOptions& options,
                               const std::int64_t* point_ids, const std::int64_t* row_ids) {
  summary_ = &(summary = {});
  digests_shifts_ = options.shifts;
  point_ids_ = point_ids;
  row_ids_ = row_ids;
  return *this;
}

void SummarySink::begin(const SinkContext& context, Team& team) {
  context_ = &context;
  by_worker_.reset(team);
}

void SummarySink::take(const Hits& hits, Worker& worker) {
  Totals& totals = by_worker_[worker];
  if (hits.total == 0) {
    for (std::size_t r = 0; r < hits.bits.rows; ++r)
      totals.digest += start_hash(hits.rows[r]).value();
    return;
  }
  BlockEntries entries(hits, worker.scratch);
  totals.digest += hash_rows(hits, entries, worker.scratch);
  add_pairs(hits, entries, totals, worker.scratch);
}

RowHash SummarySink::start_hash(std::uint32_t row) const {
  return RowHash(row_ids_ != nullptr ? row_ids_[row] : context_->shape.first_row + row);
}

std::uint64_t SummarySink::hash_rows(const Hits& hits, const BlockEntries& entries,
                                     Arena& scratch) const {
  const Arena::Scope scope(scratch);
  const std::uint32_t* sites = entries.rows[0].sites.data();
  auto* names = scratch.take<std::uint64_t>(hits.tile->indices.size());
  for (const std::uint32_t site : std::span(hits.sites, hits.bits.columns)) {
    const std::uint32_t index = hits.tile->indices[site];
    names[site] = point_ids_ != nullptr ? point_ids_[index] : context_->shape.first_number + index;
  }

  const auto hash_with = [&](const auto& shift_of) {
    const auto start = [&](std::size_t r) { return start_hash(hits.rows[r]); };
    const auto add = [&](RowHash& hash, std::size_t e) { hash.add(names[sites[e]], shift_of(e)); };
    // Each step of a hash waits for the one before, so several rows go side by side.
    constexpr std::size_t kAbreast = 4;
    std::uint64_t sum = 0;
    for (std::size_t first = 0; first < hits.bits.rows; first += kAbreast) {
      const auto row = [&](std::size_t k) { return std::min(first + k, hits.bits.rows - 1); };
      std::array hashes = {start(row(0)), start(row(1)), start(row(2)), start(row(3))};
      const auto start_of = [&](std::size_t k) { return entries.rows[row(k)].first; };
      const std::array starts = {start_of(0), start_of(1), start_of(2), start_of(3)};
      const std::size_t shared =
          *std::min_element(hits.counts + first, hits.counts + row(kAbreast - 1) + 1);
      for (std::size_t e = 0; e < shared; ++e) {
        for (std::size_t k = 0; k < kAbreast; ++k) add(hashes[k], starts[k] + e);
      }
      for (std::size_t k = 0; k < kAbreast && first + k < hits.bits.rows; ++k) {
        RowHash hash = hashes[k];
        for (std::size_t e = shared; e < hits.counts[first + k]; ++e) add(hash, starts[k] + e);
        sum += hash.value();
      }
    }
    return sum;
  };
  if (!digests_shifts_) return hash_with([](std::size_t) { return Shift{}; });
  auto* shifts = scratch.take<Shift>(hits.total);
  entries.measure({.shifts = shifts->data()});
  return hash_with([shifts](std::size_t e) { return shifts[e]; });
}

/// Each pair belongs to the row that a half list would keep it in.
void SummarySink::add_pairs(const Hits& hits, BlockEntries& entries, Totals& totals,
                            Arena& scratch) const {
  std::array<std::size_t, Hits::kMaxRows + 1> starts{};
  for (std::size_t r = 0; r < hits.bits.rows; ++r) {
    std::span<const std::uint32_t>& pairs = entries.rows[r].sites;
    if (!context_->has_separate_queries) {
      const auto key = [&](std::uint32_t index, std::uint32_t image) {
        return std::uint64_t{context_->order.key_of(index)} << 32 | image;
      };
      const std::uint64_t own =
          key(context_->shape.first_row + hits.rows[r], context_->geometry.home());
      // By halving, without a branch to mispredict.
      std::size_t before = 0;
      for (std::size_t step = std::bit_floor(pairs.size()); step > 0; step /= 2) {
        const std::size_t next = std::min(before + step, pairs.size());
        const std::uint32_t site = pairs[next - 1];
        before = key(hits.tile->indices[site], hits.tile->images[site]) < own ? next : before;
      }
      pairs = pairs.subspan(before);
    }
    entries.rows[r].first = starts[r];
    starts[r + 1] = starts[r] + pairs.size();
  }
  const std::size_t count = starts[hits.bits.rows];
  auto* distances = scratch.take<double>(count);
  entries.measure({.distances = distances});
  totals.count += count;
  for (std::size_t r = 0; r < hits.bits.rows; ++r)
    totals.distances.add(std::accumulate(distances + starts[r], distances + starts[r + 1], 0.0));
}

void SummarySink::finish(std::uint64_t entries, Team&) {
  const Totals all = totals();
  *summary_ = {entries, all.count, all.distances.value(), all.digest};
}

}  // namespace nearcell
