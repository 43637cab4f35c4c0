// Which rank gets which points: pieces of the Morton curve with about equal work.
//
// Every rank holds the same sample, and sorts it into an index. The pieces are ranges of that
// order, and a point finds its own by going down the tree. They decide only who does the work.
#pragma once

#include <vector>

#include "distributed/communication_plan.hpp"

namespace nearcell::mpi {

class Decomposition {
 public:
  /// Collective. With a radius, the pieces have equal work and not equal points.
  void cut(Rank& rank, const Points& points, const DistributeOptions& options);

  /// 0 until it is cut.
  [[nodiscard]] std::size_t dimension() const { return dimension_; }

  /// Collective. Checks the points, and plans to send each to its piece.
  void assign(Rank& rank, const Points& points, const SetName& name, CommunicationPlan& plan);

 private:
  std::vector<Vec3> draw_sample(Rank& rank, const Points& points, std::uint64_t total);
  [[nodiscard]] std::uint32_t piece_of(const Vec3& wrapped, std::int64_t id) const;

  std::size_t dimension_ = 0;
  Lattice lattice_;
  WrappedPoints wrapped_;
  Index sample_;
  std::vector<std::uint32_t> piece_at_;  // By sorted position of the sample.
  Buffer<std::uint32_t> pieces_;
};

}  // namespace nearcell::mpi
