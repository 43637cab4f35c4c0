// Stores rows where they are made, in blocks that the workers take from a pool.
#pragma once

#include "nearcell/lists.hpp"
#include "results/kept_hits.hpp"

namespace nearcell {

class RowsSink final : public Sink {
 public:
  /// Empties `list`. If it is to outlast its points, `kept` gets the hits that measure() needs, and
  /// the distances and vectors are left to that.
  RowsSink(NeighborList& list, const SearchOptions& options, KeptHits* kept = nullptr);

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override;
  void begin(const SinkContext& context, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

  // For a list that lasts while its points move.

  /// What its shifts take off each point, which grows as the point jumps. Null if they need none.
  static Periods* point_periods(NeighborList& list);

  /// Writes its distances and vectors, if it has any, by the geometry that `kept` now has.
  static void measure(NeighborList& list, const KeptHits& kept, Team& team);

 private:
  struct Storage;

  NeighborList& list_;
  Storage& storage_;
  const SearchOptions& options_;
  const SinkContext* context_ = nullptr;
  KeptHits* kept_;
  bool keeps_images_;
};

}  // namespace nearcell
