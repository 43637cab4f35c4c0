// Stores rows where they are made, in blocks that the workers take from a pool.
#pragma once

#include "nearcell/lists.hpp"
#include "results/sink.hpp"

namespace nearcell {

class RowsSink final : public Sink {
 public:
  /// Empties `list`. With `keeps_images`, its entries can be measured again although it has no
  /// shifts.
  RowsSink(NeighborList& list, const SearchOptions& options, bool keeps_images = false);

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override;
  void begin(const SinkContext& context, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

  // For a list that lasts while its points move.

  /// What its shifts take off each point, which grows as the point jumps. Null if they need none.
  static Periods* point_periods(NeighborList& list);

  /// What measures its entries now.
  static PairGeometry geometry(NeighborList& list, const Points& points, const Lattice& lattice,
                               const kernels::Kernels& kernels);

  /// Writes its distances and vectors anew, if it has any.
  static void measure_again(NeighborList& list, const PairGeometry& geometry, Team& team);

 private:
  struct Storage;

  void take_outputs(const Hits& hits, Worker& worker);

  NeighborList& list_;
  Storage& storage_;
  const SearchOptions& options_;
  const SinkContext* context_ = nullptr;
  bool keeps_images_;
};

}  // namespace nearcell
