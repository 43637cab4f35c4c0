#include "sinks/summary_sink.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "search/entries.hpp"
#include "sinks/digest.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

SummarySink::SummarySink(Summary& summary, bool digest_shifts, PerWorker<Part>& parts,
                         bool digest_ids)
    : summary_(summary), digest_shifts_(digest_shifts), digest_ids_(digest_ids), parts_(parts) {
  summary_ = {};
}

Demand SummarySink::demand(const Scene&) const { return {.indices = true, .images = true}; }

void SummarySink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  parts_.reset(team);
}

void SummarySink::take(const Hits& hits, Worker& worker) {
  auto* distances = worker.scratch.take<double>(hits.bits.columns);
  auto* shifts = worker.scratch.take<Shift>(hits.bits.columns);
  auto* names = worker.scratch.take<std::uint64_t>(hits.bits.columns);
  for (std::size_t k = 0; k < hits.bits.columns; ++k) {
    const std::uint32_t index = hits.indices[k];
    names[k] = digest_ids_ ? (*scene_->point_attributes().ids)[index] : scene_->numbers()(index);
  }
  Part& part = parts_[worker];
  measure_rows(scene_->ruler(), hits, worker.scratch,
               [&](std::size_t r, auto columns, const EntryMeter& meter) {
                 const std::uint32_t row = hits.rows[r];
                 if (digest_shifts_)
                   meter.measure(row, columns, {.shifts = reinterpret_cast<std::int32_t*>(shifts)});
                 RowHash hash(digest_ids_ ? (*scene_->query_attributes().ids)[row]
                                          : scene_->first_row() + row);
                 for (std::size_t k = 0; k < columns.size(); ++k) {
                   hash.add(names[columns[k]], digest_shifts_ ? shifts[k] : Shift{});
                 }
                 part.digest += hash.value();

                 // Each pair belongs to the row that a half list would keep it in.
                 const auto in_other_half = [&](std::uint32_t column) {
                   return !scene_->has_separate_queries() &&
                          std::pair(hits.indices[column], hits.images[column]) <
                              std::pair(scene_->own_points()(row), scene_->images().home());
                 };
                 const std::span pairs(std::ranges::partition_point(columns, in_other_half),
                                       columns.end());
                 meter.measure(row, pairs, {.distances = distances});
                 part.pairs += pairs.size();
                 part.distances.add(std::accumulate(distances, distances + pairs.size(), 0.0));
               });
}

void SummarySink::finish(std::uint64_t entries, Team&) {
  const Part total = parts_.merged(std::mem_fn(&Part::add));
  summary_ = {entries, total.pairs, total.distances.value(), total.digest};
}

}  // namespace nearcell
