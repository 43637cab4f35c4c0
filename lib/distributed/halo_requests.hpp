#pragma once

#include <atomic>
#include <vector>

#include "base/limits.hpp"
#include "results/sink.hpp"

namespace nearcell::mpi {

/// Finds which of this rank's points are near to the remote queries of each other rank. A request
/// is that rank, in the bits above the point's index.
class HaloRequestSink final : public NearestSink {
 public:
  /// The rows of rank r start at starts[r].
  HaloRequestSink& open(std::span<const std::size_t> starts, std::size_t points) {
    starts_ = starts;
    points_ = points;
    return *this;
  }

  void begin(const ListShape&, Team& team) override {
    team.fill(last_rank_of_point_.sized(points_), ~0U);
    by_worker_.reset(team);
  }

  void take(const NearestRow& row, Worker& worker) override {
    const std::int64_t rank = std::ranges::upper_bound(starts_, row.row) - starts_.begin() - 1;
    for (const std::uint32_t slot : row.slots) {
      // Many rows of one rank request the same point.
      const std::atomic_ref last(last_rank_of_point_[row.indices[slot]]);
      if (last.load(std::memory_order_relaxed) == rank) continue;
      last.store(static_cast<std::uint32_t>(rank), std::memory_order_relaxed);
      by_worker_[worker].push_back(rank << 32 | row.indices[slot]);
    }
  }

  /// After the search: in no order, and a few of them repeated.
  std::span<const std::int64_t> requests(Team& team) {
    std::vector<std::span<const std::int64_t>> parts;
    std::vector<std::size_t> starts = {0};
    by_worker_.for_each([&](const auto& part) {
      starts.push_back(starts.back() + parts.emplace_back(part).size());
    });
    require(Limit::kPoints, "the points that other ranks need of one would number",
            static_cast<double>(starts.back()), kMaxPoints);
    const std::span all = all_.sized(starts.back());
    team.for_each(parts.size(), [&](std::size_t w, Worker&) {
      std::ranges::copy(parts[w], all.data() + starts[w]);
    });
    return all;
  }

 private:
  std::span<const std::size_t> starts_;
  std::size_t points_ = 0;
  Buffer<std::uint32_t> last_rank_of_point_;
  PerWorker<std::vector<std::int64_t>> by_worker_;
  Buffer<std::int64_t> all_;
};

}  // namespace nearcell::mpi
