#include "sinks/counts_sink.hpp"

namespace nearcell {

struct NeighborCounts::Storage {
  Buffer<std::int64_t> counts;
};

CountsSink::CountsSink(NeighborCounts& counts) : result_(counts) {
  result_.view_.show({});
  result_.storage_.create_once();
}

Demand CountsSink::demand(const Scene&) const { return {.bytes_per_row = sizeof(std::int64_t)}; }

void CountsSink::begin(const Scene& scene, Team&) {
  const std::size_t rows = scene.rows();
  counts_ = {result_.storage_->counts.reserve(rows), rows};
}

void CountsSink::take(const Hits& hits, Worker&) {
  for (std::size_t r = 0; r < hits.bits.rows; ++r) counts_[hits.rows[r]] = hits.counts[r];
}

void CountsSink::finish(std::uint64_t entries, Team&) { result_.view_.show({counts_, entries}); }

}  // namespace nearcell
