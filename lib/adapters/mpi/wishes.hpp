// Which of this rank's points the queries that visit it want.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.hpp"
#include "search/nearest_sink.hpp"

namespace nearcell::mpi {

/// A wish is a rank above a point.
struct Wishes {
  std::span<const std::int64_t> all;  ///< In no order, and a few of them repeated.

  // Scratch.
  Buffer<std::int64_t> memory;
  Buffer<std::uint32_t> last_rank_of_point;
  struct alignas(2 * kCacheLine) Part {
    std::vector<std::int64_t> wishes;
  };
  std::vector<Part> by_worker;
};

class WishSink final : public NearestSink {
 public:
  /// The rows of rank r start at starts[r].
  WishSink(Wishes& wishes, std::span<const std::size_t> starts)
      : wishes_(wishes), starts_(starts) {}

  [[nodiscard]] Demand demand(const Scene&) const override { return {}; }
  void expect(std::span<const std::uint32_t>) const override {}

  void begin(const Scene& scene, Team& team) override {
    team_ = &team;
    number_of_ = scene.numbers();
    std::uint32_t* last = wishes_.last_rank_of_point.reserve(scene.points().size());
    team.for_ranges(scene.points().size(), [&](std::size_t begin, std::size_t end) {
      std::fill(last + begin, last + end, ~0U);
    });
    wishes_.by_worker.resize(static_cast<std::size_t>(team.size()));
    for (Wishes::Part& part : wishes_.by_worker) part.wishes.clear();
  }

  void take(const NearestRow& row, Worker& worker) override {
    const std::int64_t rank = std::ranges::upper_bound(starts_, row.row) - starts_.begin() - 1;
    auto& own = wishes_.by_worker[static_cast<std::size_t>(worker.id)].wishes;
    for (const std::uint32_t place : row.places) {
      // Many rows of one rank wish for the same point.
      const std::atomic_ref last(wishes_.last_rank_of_point[row.indices[place]]);
      if (last.load(std::memory_order_relaxed) == rank) continue;
      last.store(static_cast<std::uint32_t>(rank), std::memory_order_relaxed);
      own.push_back(rank << 32 | number_of_(row.indices[place]));
    }
  }

  void finish() override {
    std::vector<std::size_t> starts = {0};
    for (const Wishes::Part& part : wishes_.by_worker)
      starts.push_back(starts.back() + part.wishes.size());
    if (starts.back() > kMostPoints) throw LimitError("too many rows reach into one rank; lower k");
    const std::span all = wishes_.memory.sized(starts.back());
    team_->for_each(wishes_.by_worker.size(), [&](std::size_t w, Worker&) {
      std::ranges::copy(wishes_.by_worker[w].wishes, all.data() + starts[w]);
    });
    wishes_.all = all;
  }

 private:
  Wishes& wishes_;
  std::span<const std::size_t> starts_;
  Team* team_ = nullptr;
  PointNumbers number_of_;
};

}  // namespace nearcell::mpi
