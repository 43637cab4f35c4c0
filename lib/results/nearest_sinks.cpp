#include "results/nearest_sinks.hpp"

#include <limits>

namespace nearcell {

void NearestListSink::begin(const ListShape& shape, Team&) {
  first_number_ = shape.first_number;
  if (!is_whole_) return;
  list_.set_shape(shape);
  list_.allocate();
}

NearestListSink NearestListSink::from_row(std::size_t first_row) const {
  NearestListSink sink = *this;
  sink.is_whole_ = false;
  sink.first_row_ = first_row;
  return sink;
}

void NearestListSink::expect(std::uint32_t row) const {
  const FlatView& list = list_.view;
  for (std::size_t f = 0; f < FlatView::kFields; ++f) {
    const std::size_t row_bytes = list.k * list.entry_bytes[f];
    if (row_bytes == 0) continue;
    const std::byte* first = list.arrays[f] + (first_row_ + row) * row_bytes;
    // The hardware follows a long row by itself.
    const std::size_t bytes = std::min(row_bytes, 8 * kCacheLine);
    for (std::size_t byte = 0; byte < bytes; byte += kCacheLine) kernels::prefetch(first, byte);
    kernels::prefetch(first, bytes - 1);
  }
}

void NearestListSink::take(const NearestRow& row, Worker&) {
  if (!list_.view.float32) return write<double>(row);
  // No number of the row is larger than its last distance.
  if (!row.slots.empty()) check_fits_float(row.distances[row.slots.back()]);
  write<float>(row);
}

template <class Real>
void NearestListSink::write(const NearestRow& row) const {
  const FlatView& list = list_.view;
  const std::size_t first = (first_row_ + row.row) * list.k;
  const std::size_t count = row.slots.size();
  const std::size_t padding = list.k - count;
  auto* indices = list.at<std::int32_t>(FlatView::kIndices, first);
  auto* distances = list.at<Real>(FlatView::kDistances, first);
  const std::uint32_t first_number = first_number_;  // A local copy cannot alias the stores.
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t slot = row.slots[k];
    indices[k] = static_cast<std::int32_t>(first_number + row.indices[slot]);
    distances[k] = static_cast<Real>(row.distances[slot]);
  }
  std::fill_n(indices + count, padding, -1);
  std::fill_n(distances + count, padding, std::numeric_limits<Real>::infinity());

  const auto write_triples = [&, width = list.dimension]<class T>(T* out, const auto& triple_at) {
    for (const std::uint32_t slot : row.slots) {
      const auto triple = triple_at(slot);
      for (std::size_t c = 0; c < 3; ++c) {
        if (c < width) *out++ = static_cast<T>(triple[c]);
      }
    }
    std::fill_n(out, padding * width, 0);
  };
  if (list.entry_bytes[FlatView::kShifts] > 0)
    write_triples(list.at<std::int32_t>(FlatView::kShifts, first),
                  [&](std::uint32_t slot) { return row.shift(slot); });
  if (list.entry_bytes[FlatView::kVectors] > 0)
    write_triples(list.at<Real>(FlatView::kVectors, first),
                  [&](std::uint32_t slot) { return row.vectors[slot]; });
}

void NearestListSink::finish() {
  if (is_whole_) list_.publish();
}

NearestSummarySink& NearestSummarySink::open(NearestSummary& summary, std::int64_t k,
                                             const SearchOptions& options) {
  summary_ = &(summary = {});
  list_ = nullptr;
  k_ = static_cast<std::size_t>(k);
  digests_shifts_ = options.shifts;
  rows_ = 0;
  totals_ = {};
  return *this;
}

void NearestSummarySink::begin(const ListShape& shape, Team& team) {
  shape_ = shape;
  by_worker_.reset(team);
  if (list_ != nullptr) list_->begin(shape, team);
}

void NearestSummarySink::take(const NearestRow& row, Worker& worker) {
  RowHash hash(shape_.first_row + row.row);
  for (const std::uint32_t slot : row.slots)
    hash.add(shape_.first_number + row.indices[slot], digests_shifts_ ? row.shift(slot) : Shift{});
  Totals& totals = by_worker_[worker];
  totals.count += row.slots.size();
  totals.digest += hash.value();
  if (row.slots.size() == k_) totals.distances.add(row.distances[row.slots.back()]);
  if (list_ != nullptr) list_->take(row, worker);
}

void NearestSummarySink::finish() {
  if (list_ != nullptr) list_->finish();
  totals_.add(by_worker_.merged(&Totals::add));
  rows_ += shape_.rows;
  *summary_ = {.entries = totals_.count, .digest = totals_.digest};
  if (totals_.count / k_ == rows_) summary_->kth_distance_sum = totals_.distances.value();
}

}  // namespace nearcell
