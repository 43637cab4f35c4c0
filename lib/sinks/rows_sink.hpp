// Stores rows where they are made, in blocks that the workers take from a pool.
#pragma once

#include "nearcell/lists.hpp"
#include "search/sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

class RowsSink final : public Sink {
 public:
  /// Empties `list`, which stays empty until the search has finished.
  RowsSink(NeighborList& list, const Outputs& outputs);

  [[nodiscard]] Demand demand(const Scene& scene) const override;
  void begin(const Scene& scene, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  void take_outputs(const Hits& hits, Worker& worker);
  void keep_periods(Team& team);

  NeighborList& list_;
  Outputs outputs_;
  const Scene* scene_ = nullptr;
  bool keeps_images_ = false;
};

}  // namespace nearcell
