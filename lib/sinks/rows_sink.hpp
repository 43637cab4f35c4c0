// Stores rows where they are made, in blocks that the workers take from a pool.
#pragma once

#include "nearcell/lists.hpp"
#include "search/sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

class RowsSink final : public Sink {
 public:
  /// Empties `list`, which stays empty until the search has finished. With `keeps_images`, its
  /// entries
  /// can be measured again although it has no shifts.
  RowsSink(NeighborList& list, const Outputs& outputs, bool keeps_images = false);

  // For a list that lasts while its points move.

  /// What its shifts take off each point, which grows as the point jumps. Null if they need none.
  static Periods* point_periods(NeighborList& list);
  /// What measures its entries now.
  static Ruler ruler(const NeighborList& list, const Points& points, const Lattice& lattice,
                     const kernels::Kernels& kernels);

  /// Writes its distances and vectors anew, if it has any.
  static void measure_again(NeighborList& list, const Ruler& ruler, Team& team);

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
  bool needs_images_;
  bool keeps_images_ = false;
};

}  // namespace nearcell
