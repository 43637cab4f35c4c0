#include "sinks/nearest_sinks.hpp"

#include <algorithm>
#include <limits>

#include "base/process_memory.hpp"
#include "sinks/digest.hpp"

namespace nearcell {

struct NearestList::Storage {
  Buffer<std::int32_t> indices;
  Buffer<double> distances;
  Buffer<std::int32_t> shifts;
  Buffer<double> vectors;
};

NearestListSink::NearestListSink(NearestList& list, std::size_t k, const Outputs& outputs)
    : list_(list), k_(k), outputs_(outputs) {
  list_.view_.show({});
  list_.storage_.create_once();
}

Demand NearestListSink::demand(const Scene& scene) const {
  return {.bytes_per_entry = outputs_.flat_bytes(scene.dimension())};
}

void NearestListSink::begin(const Scene& scene, Team&) {
  number_of_ = scene.numbers();
  list_row_of_.table = scene.renumbering().of_rows;
  if (!is_part_) make_room(ListShape::of(scene));
}

NearestListSink NearestListSink::part(std::size_t first_row) const {
  NearestListSink sink = *this;
  sink.is_part_ = true;
  sink.list_row_of_.first = static_cast<std::uint32_t>(first_row);
  return sink;
}

void NearestListSink::make_room(const ListShape& shape) {
  NearestList::Storage& storage = *list_.storage_;
  const std::size_t entries = shape.rows * k_;
  const std::size_t width = shape.dimension;
  const auto held =
      static_cast<double>(storage.indices.capacity_bytes() + storage.shifts.capacity_bytes() +
                          storage.distances.capacity_bytes() + storage.vectors.capacity_bytes());
  require_free_memory(static_cast<double>(entries) * outputs_.flat_bytes(width) - held,
                      "the result", held);
  view_ = {.indices = storage.indices.sized(entries),
           .distances = storage.distances.sized(entries),
           .shifts = storage.shifts.sized(outputs_.shifts ? entries * width : 0),
           .vectors = storage.vectors.sized(outputs_.vectors ? entries * width : 0),
           .k = k_,
           .dimension = width,
           .first_row = shape.first_row};
}

void NearestListSink::expect(std::span<const std::uint32_t> rows) const {
  // The hardware follows a long row by itself.
  const auto warm = [&]<class T>(std::span<const T> values, std::size_t width) {
    if (values.empty()) return;
    const std::size_t bytes = std::min<std::size_t>(k_ * width * sizeof(T), 8 * kCacheLine);
    for (const std::uint32_t row : rows) {
      const T* first = &values[list_row_of_(row) * k_ * width];
      for (std::size_t byte = 0; byte < bytes; byte += kCacheLine) kernels::prefetch(first, byte);
      kernels::prefetch(first, bytes - 1);
    }
  };
  warm(view_.indices, 1);
  warm(view_.distances, 1);
  warm(view_.shifts, view_.dimension);
  warm(view_.vectors, view_.dimension);
}

void NearestListSink::take(const NearestRow& row, Worker&) {
  const NearestList::Storage& storage = *list_.storage_;
  const std::size_t first = list_row_of_(row.row) * k_;
  const std::size_t count = row.places.size();
  std::int32_t* indices = &storage.indices[first];
  double* distances = &storage.distances[first];
  const auto number_of = number_of_;  // A local copy cannot alias the stores.
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t place = row.places[k];
    indices[k] = static_cast<std::int32_t>(number_of(row.indices[place]));
    distances[k] = row.distances[place];
  }
  std::fill(indices + count, indices + k_, -1);
  std::fill(distances + count, distances + k_, std::numeric_limits<double>::infinity());

  const auto write = [&, width = view_.dimension](auto& buffer, const auto& value_at) {
    auto* out = &buffer[first * width];
    for (const std::uint32_t place : row.places) {
      const auto value = value_at(place);
      for (std::size_t c = 0; c < 3; ++c) {
        if (c < width) *out++ = value[c];
      }
    }
    std::fill_n(out, (k_ - count) * width, 0);
  };
  if (outputs_.shifts) write(storage.shifts, [&](std::uint32_t place) { return row.shift(place); });
  if (outputs_.vectors)
    write(storage.vectors, [&](std::uint32_t place) { return row.vectors[place]; });
}

void NearestListSink::finish() {
  if (!is_part_) list_.view_.show(view_);
}

NearestSummarySink::NearestSummarySink(NearestSummary& summary, std::size_t k, bool digest_shifts,
                                       PerWorker<Part>& parts)
    : summary_(summary), k_(k), digest_shifts_(digest_shifts), parts_(parts) {
  summary_ = {};
}

void NearestSummarySink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  parts_.reset(team);
}

void NearestSummarySink::take(const NearestRow& row, Worker& worker) {
  RowHash hash(scene_->first_row() + row.row);
  for (const std::uint32_t place : row.places)
    hash.add(scene_->numbers()(row.indices[place]), digest_shifts_ ? row.shift(place) : Shift{});
  Part& part = parts_[worker];
  part.entries += row.places.size();
  part.digest += hash.value();
  if (row.places.size() == k_) part.kth_distances.add(row.distances[row.places.back()]);
}

void NearestSummarySink::finish() {
  const Part total = parts_.merged([](Part& sum, const Part& part) {
    sum.entries += part.entries;
    sum.digest += part.digest;
    sum.kth_distances.add(part.kth_distances);
  });
  summary_ = {.entries = total.entries, .digest = total.digest};
  if (total.entries / k_ == scene_->rows()) summary_.kth_distance_sum = total.kth_distances.value();
}

}  // namespace nearcell
