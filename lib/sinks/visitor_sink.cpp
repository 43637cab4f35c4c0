#include "sinks/visitor_sink.hpp"

#include <algorithm>
#include <memory>

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

void Neighborhood::add(std::size_t sum, double term) const {
  if (sum >= sum_count_) {
    throw InputError(
        message("the visitor added to sum ", sum, ", but the search has ", sum_count_, " sums"));
  }
  sums_[sum].add(term);
}

VisitorSink::VisitorSink(const Visitor& visitor, bool shifts, std::span<double> sums,
                         Buffer<ExactSum>& parts)
    : visitor_(visitor), shifts_(shifts), sums_(sums), parts_(parts) {
  std::ranges::fill(sums_, 0);
}

void VisitorSink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  const std::size_t count = static_cast<std::size_t>(team.size()) * sums_.size();
  parts_.reserve(count);
  team.for_ranges(count, [&](std::size_t begin, std::size_t end) {
    std::uninitialized_default_construct(&parts_[begin], &parts_[end]);
  });
}

void VisitorSink::take(const Hits& hits, Worker& worker) {
  Arena& scratch = worker.scratch;
  const std::uint32_t* numbers = numbered(hits, scene_->numbers(), scratch);
  auto* indices = scratch.take<std::uint32_t>(hits.total);
  scene_->kernels().expand_hits(hits.bits, numbers, indices);
  auto* vectors = scratch.take<Vec3>(hits.bits.columns);
  auto* squared = scratch.take<double>(hits.bits.columns);
  auto* shifts = shifts_ ? scratch.take<Shift>(hits.bits.columns) : nullptr;
  const Measures out = {.shifts = reinterpret_cast<std::int32_t*>(shifts),
                        .squared_distances = squared,
                        .vectors = reinterpret_cast<double*>(vectors)};

  Neighborhood row;
  row.worker = worker.id;
  row.sums_ = sums_of(static_cast<std::size_t>(worker.id));
  row.sum_count_ = sums_.size();
  measure_rows(scene_->ruler(), hits, scratch,
               [&](std::size_t r, auto columns, const EntryMeter& meter) {
                 const std::size_t size = columns.size();
                 meter.measure(hits.rows[r], columns, out);
                 row.row = std::size_t{scene_->first_row()} + hits.rows[r];
                 row.indices = {reinterpret_cast<const std::int32_t*>(indices), size};
                 row.vectors = {vectors, size};
                 row.squared_distances = {squared, size};
                 row.shifts = {shifts, shifts_ ? size : 0};
                 visitor_(row);
                 indices += size;
               });
}

void VisitorSink::finish(std::uint64_t, Team& team) {
  const auto workers = static_cast<std::size_t>(team.size());
  team.for_ranges(sums_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      for (std::size_t worker = 1; worker < workers; ++worker) parts_[k].add(sums_of(worker)[k]);
      sums_[k] = parts_[k].value();
    }
  });
}

}  // namespace nearcell
