// The nearest entries of up to kQueryLanes nearby queries at once.
//
// The block walks outward. Each leaf that some query can still reach is gathered as floats, and
// merged into every query's shortlist, which shrinks that query's reach. Whatever is within a
// query's reach at the end contends for its row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/contenders.hpp"
#include "search/tile.hpp"

namespace nearcell {

class NearestBlock {
 public:
  /// Lives in `scratch`, and serves one block after another.
  NearestBlock(const NearestGoal& goal, Arena& scratch);

  /// Returns false if floats cannot serve these queries, or if they would need too many candidates.
  bool search(const Index& queries, std::span<const std::uint32_t> positions);

  /// After a search that succeeded, hands the row of each query to the sink.
  void finish(std::span<const Query> queries, NearestSink& sink, Worker& worker);

  // As a seeker of the outward walk.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] bool may_need(const Node& node) const;
  void enter(const Image& image);
  void visit(const Node& node);

 private:
  bool place_queries(const Index& queries, std::span<const std::uint32_t> positions);
  [[nodiscard]] std::array<float, 3> place(const Vec3& point) const;
  void merge_up_to(std::size_t last);
  void list_contenders(std::size_t lane, const Query& query, Contenders& contenders);
  std::size_t list_ties(std::size_t lane);

  const NearestGoal& goal_;
  const kernels::Kernels& kernels_;
  kernels::Shortlist list_{};
  Cloud candidates_{};  // Tagged with their sorted positions.
  std::size_t merged_ = 0;
  Periods* images_ = nullptr;  // Of each candidate, once any is outside the home cell.
  std::uint32_t* slots_ = nullptr;
  std::array<Contenders, 2> contenders_;

  Box box_{};
  Vec3 origin_{};
  double scale_ = 1;
  kernels::Region region_{};
  double reach_ = 0;
  Vec3 offset_{};
  Periods image_{};
  bool any_image_ = false;
};

}  // namespace nearcell
