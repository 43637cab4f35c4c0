// A search of one rank's rows, with the halo that they need.
#pragma once

#include "adapters/mpi/id_order.hpp"
#include "adapters/mpi/point_store.hpp"
#include "adapters/mpi/vicinity.hpp"
#include "adapters/mpi/wishes.hpp"
#include "sinks/nearest_sinks.hpp"

namespace nearcell::mpi {

/// The calls that search are collective.
class HaloSearch {
 public:
  explicit HaloSearch(const std::shared_ptr<Rank>& rank)
      : rank_(*rank), vicinity_(rank), halo_route_(rank), query_route_(rank) {}

  /// Returns the number of this rank's entries.
  std::uint64_t within(const Points& points, const Cutoff& cutoff, WithinOptions options,
                       Sink& sink);
  void nearest(const Points& points, std::int64_t k, NearestOptions options, NearestList& result);

  /// Forgets the last search.
  void clear();

  // Of the last search.
  [[nodiscard]] std::span<const std::int64_t> ids() const { return ids_; }
  [[nodiscard]] std::span<const std::int64_t> row_ids() const { return row_ids_; }
  [[nodiscard]] Route& halo() { return halo_route_; }
  [[nodiscard]] const Timings& timings() const { return timings_; }

 private:
  struct NearestJob;

  Vicinity::Reach reach_of(const Cutoff& cutoff, const Points& points, const Points& queries);
  void keep_row_ids(std::size_t own, const std::optional<Points>& queries);
  void gather_by_id(const Points& own, const Points& halo);
  void check_points(const NearestJob& job);
  void keep_ids(const NearestJob& job, Team& team);

  void search_all_points(const NearestJob& job);
  void search_own_points(const NearestJob& job);
  void fetch_nearer_points(const NearestJob& job);
  void search_border_again(const NearestJob& job);

  Rank& rank_;
  Vicinity vicinity_;
  Route halo_route_;
  PointStore halo_;
  KeyOrder own_order_;
  std::span<const std::uint32_t> by_id_;
  IdOrder id_order_;
  PointStore local_;  // What the engine searches.
  std::span<const std::int64_t> ids_;
  std::span<const std::int64_t> row_ids_;
  Buffer<std::int64_t> id_memory_;
  Buffer<std::int64_t> row_id_memory_;
  Timings timings_;
  // Of this rank's points, and of its queries or of those that visit it.
  Buffer<double> reaches_;
  Buffer<double> other_reaches_;

  // For radius search.
  Index point_index_;
  Index query_index_;
  PairCutoffs cutoffs_;

  // For nearest search.
  Points by_id_points_;
  Route query_route_;
  PointStore guests_;
  Wishes wishes_;
  KeyOrder wish_order_;
  Buffer<Route::Trip> trips_;
  Buffer<std::uint8_t> marks_;
  Buffer<std::uint32_t> border_rows_;
  Buffer<std::uint32_t> border_points_;
  Buffer<std::uint32_t> border_places_;
};

}  // namespace nearcell::mpi
