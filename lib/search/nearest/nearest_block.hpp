// The nearest entries of up to kQueryLanes nearby queries at once.
//
// Candidates are merged as floats into every query's top k, which shrinks that query's reach.
// They come from the points gathered for the block's group, or else from a traversal, nearest
// first. Whatever is within a query's reach at the end is re-ranked exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/nearest/candidate_cache.hpp"

namespace nearcell {

class NearestBlock {
 public:
  /// A key's low bits number the candidates, and are lost to the distance.
  static std::size_t max_candidates(const NearestGoal& goal);

  /// Lives in `scratch`, and serves one block after another.
  NearestBlock(const NearestGoal& goal, Arena& scratch);

  /// Takes the queries at these sorted positions as the next block.
  void start(const Index& queries, std::span<const std::uint32_t> positions);

  /// Returns false if these points might not be enough. It first tries those within `likely`.
  bool search_among(const CandidateCache& cache, double likely);

  /// Returns false if floats cannot serve the queries, or if they would need too many candidates.
  bool search_outward();

  /// After a search that succeeded, hands the row of each query to the sink.
  void finish(NearestSink& sink, Worker& worker);

  /// The greatest of the queries' reaches.
  [[nodiscard]] double reach() const { return reach_; }

  // As a visitor of the nearest-first traversal.
  [[nodiscard]] bool may_need(const Node& node) const;
  void enter(const Image& image);
  void visit(const Node& node);

 private:
  void localize_queries();
  void set_image(const Periods& image);
  template <class Append>
  void add_candidates(std::size_t most, const Append& append);
  void add_shell(const CandidateCache& cache, float inner, float outer);
  void merge_up_to(std::size_t last);
  [[nodiscard]] std::size_t count_in_reach(std::size_t lane) const;
  std::uint32_t count_all_in_reach(std::span<std::size_t> counts);
  void finish_among_all(std::size_t lane, NearestSink& sink, Worker& worker);

  const NearestGoal& goal_;
  const kernels::Kernels& kernels_;
  // Spare lanes repeat the first query.
  std::array<Query, kernels::kQueryLanes> queries_;
  std::array<Vec3, kernels::kQueryLanes> wrapped_;
  Box box_{};
  NearestFrame frame_;
  kernels::Region region_{};
  double reach_ = 0;
  kernels::TopK list_{};
  std::size_t least_capacity_;
  Cloud candidates_{};  // Tagged with their sorted positions.
  std::size_t merged_ = 0;
  Periods* images_ = nullptr;  // Of each candidate, once any is outside the home cell.
  Periods image_{};
  bool any_image_ = false;
};

}  // namespace nearcell
