#include "results/visitor_sink.hpp"

#include <algorithm>
#include <memory>

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "results/block_entries.hpp"

namespace nearcell {

void Neighborhood::add(std::size_t sum, double term) const {
  if (sum >= sum_count_) {
    throw InputError(
        message("the visitor added to sum ", sum, ", but the search has ", sum_count_, " sums"));
  }
  sums_[sum].add(term);
}

VisitorSink& VisitorSink::open(const Visitor& visitor, const SearchOptions& options,
                               std::span<double> sums) {
  visitor_ = &visitor;
  shifts_ = options.shifts;
  std::ranges::fill(sums_ = sums, 0);
  return *this;
}

void VisitorSink::begin(const SinkContext& context, Team& team) {
  context_ = &context;
  team.fill(by_worker_.sized(static_cast<std::size_t>(team.size()) * sums_.size()), ExactSum());
}

void VisitorSink::take(const Hits& hits, Worker& worker) {
  Arena& scratch = worker.scratch;
  auto* indices = scratch.take<std::int32_t>(hits.total);
  auto* vectors = scratch.take<Vec3>(hits.total);
  auto* squared = scratch.take<double>(hits.total);
  auto* shifts = shifts_ ? scratch.take<Shift>(hits.total) : nullptr;
  if (hits.total > 0)
    BlockEntries(hits, scratch)
        .measure({.indices = indices,
                  .shifts = reinterpret_cast<std::int32_t*>(shifts),
                  .squared_distances = squared,
                  .vectors = vectors});

  Neighborhood row;
  row.worker = worker.id;
  row.sums_ = sums_of(static_cast<std::size_t>(worker.id));
  row.sum_count_ = sums_.size();
  for (std::size_t r = 0, first = 0; r < hits.bits.rows; first += hits.counts[r++]) {
    const std::size_t size = hits.counts[r];
    row.row = context_->shape.first_row + hits.rows[r];
    row.indices = {indices + first, size};
    row.vectors = {vectors + first, size};
    row.squared_distances = {squared + first, size};
    if (shifts_) row.shifts = {shifts + first, size};
    (*visitor_)(row);
  }
}

void VisitorSink::finish(std::uint64_t, Team& team) {
  const auto workers = static_cast<std::size_t>(team.size());
  team.for_ranges(sums_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      for (std::size_t worker = 1; worker < workers; ++worker)
        by_worker_[k].add(sums_of(worker)[k]);
      sums_[k] = by_worker_[k].value();
    }
  });
}

}  // namespace nearcell
