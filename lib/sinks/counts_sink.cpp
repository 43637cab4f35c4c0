#include "sinks/counts_sink.hpp"

namespace nearcell {

struct NeighborCounts::Storage {
  Buffer<std::int64_t> counts;
};

NeighborCounts::NeighborCounts() = default;
NeighborCounts::~NeighborCounts() = default;

NeighborCounts::NeighborCounts(NeighborCounts&& other) noexcept { *this = std::move(other); }

NeighborCounts& NeighborCounts::operator=(NeighborCounts&& other) noexcept {
  view_ = std::exchange(other.view_, {});
  storage_ = std::move(other.storage_);
  return *this;
}

CountsSink::CountsSink(NeighborCounts& counts) : result_(counts) {
  result_.view_ = {};
  if (!result_.storage_) result_.storage_ = std::make_unique<NeighborCounts::Storage>();
}

Demand CountsSink::demand(const Scene&) const { return {.bytes_per_row = sizeof(std::int64_t)}; }

void CountsSink::begin(const Scene& scene, Team&) {
  const std::size_t rows = scene.rows();
  counts_ = {result_.storage_->counts.reserve(rows), rows};
}

void CountsSink::take(const Hits& hits, Worker&) {
  for (std::size_t r = 0; r < hits.bits.rows; ++r) counts_[hits.rows[r]] = hits.counts[r];
}

void CountsSink::finish(std::uint64_t entries, Team&) { result_.view_ = {counts_, entries}; }

}  // namespace nearcell
