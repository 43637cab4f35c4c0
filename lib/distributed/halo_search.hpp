// A search of one rank's rows, with the halo that they need.
#pragma once

#include "distributed/halo_finder.hpp"
#include "distributed/halo_requests.hpp"
#include "distributed/id_order.hpp"
#include "distributed/point_store.hpp"
#include "results/nearest_sinks.hpp"

namespace nearcell::mpi {

/// The calls that search are collective.
class HaloSearch {
 public:
  explicit HaloSearch(const std::shared_ptr<Rank>& rank)
      : rank_(*rank), halo_finder_(rank), halo_plan_(rank), query_plan_(rank) {}

  /// Calls open_sink() once ids() are known. Returns the number of this rank's entries.
  std::uint64_t within(const Points& points, const Cutoff& cutoff, SearchOptions options,
                       const std::function<Sink&()>& open_sink);
  void nearest(const Points& points, std::int64_t k, SearchOptions options, NearestList& result);

  /// Forgets the last search.
  void clear();

  // Of the last search.
  [[nodiscard]] std::span<const std::int64_t> ids() const { return ids_; }
  [[nodiscard]] std::span<const std::int64_t> row_ids() const { return row_ids_; }
  [[nodiscard]] CommunicationPlan& halo() { return halo_plan_; }
  [[nodiscard]] const Timings& timings() const { return timings_; }

 private:
  struct NearestJob;

  HaloFinder::Reach reach_of(const Cutoff& cutoff, const Points& points, const Points& queries);
  void keep_row_ids(std::size_t own, const std::optional<Points>& queries);
  void gather_by_id(const Points& own, const Points& halo);
  void check_points(const NearestJob& job);
  void search(const NearestJob& job, const Points& points, const std::optional<Points>& queries,
              const NearestRules& rules, NearestSink& sink);
  void keep_ids(const NearestJob& job, Team& team);

  void search_all_points(const NearestJob& job);
  void search_own_points(const NearestJob& job);
  void fetch_nearer_points(const NearestJob& job);
  void search_border_again(const NearestJob& job);

  Rank& rank_;
  HaloFinder halo_finder_;
  CommunicationPlan halo_plan_;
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
  CommunicationPlan query_plan_;
  PointStore remote_queries_;
  HaloRequestSink requests_;
  WrappedPoints checker_;
  KeyOrder request_order_;
  Buffer<CommunicationPlan::Send> sends_;
  Buffer<std::uint8_t> marks_;
  Buffer<std::uint32_t> border_rows_;
  Buffer<std::uint32_t> border_points_;
};

}  // namespace nearcell::mpi
