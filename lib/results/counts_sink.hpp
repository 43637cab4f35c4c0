#pragma once

#include "nearcell/lists.hpp"
#include "results/sink.hpp"

namespace nearcell {

/// Keeps only the length of each row.
class CountsSink final : public Sink {
 public:
  explicit CountsSink(NeighborCounts& result)
      : result_(result), memory_(ResultAccess::open<Buffer<std::int64_t>>(result)) {}

  [[nodiscard]] Requirements requirements(const ListShape&) const override {
    return {.indices = false, .order = false, .bytes_per_row = sizeof(std::int64_t)};
  }
  void begin(const SinkContext& context, Team&) override {
    counts_ = memory_.sized(context.shape.rows);
  }
  void take(const Hits& hits, Worker&) override {
    for (std::size_t r = 0; r < hits.bits.rows; ++r) counts_[hits.rows[r]] = hits.counts[r];
  }
  void finish(std::uint64_t entries, Team&) override {
    ResultAccess::view(result_) = {counts_, entries};
  }

 private:
  NeighborCounts& result_;
  Buffer<std::int64_t>& memory_;
  std::span<std::int64_t> counts_;
};

}  // namespace nearcell
