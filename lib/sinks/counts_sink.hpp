// Keeps only the length of each row.
#pragma once

#include "nearcell/lists.hpp"
#include "search/sink.hpp"

namespace nearcell {

class CountsSink final : public Sink {
 public:
  /// Empties `counts`, which stays empty until the search has finished.
  explicit CountsSink(NeighborCounts& counts);

  [[nodiscard]] Demand demand(const Scene& scene) const override;
  void begin(const Scene& scene, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  NeighborCounts& result_;
  std::span<std::int64_t> counts_;
};

}  // namespace nearcell
