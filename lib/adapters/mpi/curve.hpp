// The Morton curve through all ranks' points, cut into a piece for each rank.
//
// The cuts come from a sample that every rank holds. They decide only who does the work.
#pragma once

#include <utility>
#include <vector>

#include "adapters/mpi/route.hpp"
#include "grid/wrapped_points.hpp"

namespace nearcell::mpi {

class Curve {
 public:
  /// Collective. With a radius, the pieces have equal work and not equal points.
  void cut(Rank& rank, const Points& points, const Lattice& lattice, double radius);

  [[nodiscard]] bool is_cut() const { return dimension_ != 0; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }

  /// Collective. Checks the points, and lays the route of each to its piece.
  void assign(Rank& rank, const Points& points, const char* noun, Route& route);

 private:
  /// The id tells coincident points apart.
  using Place = std::pair<std::uint64_t, std::int64_t>;

  struct Sample {
    Vec3 wrapped;
    std::int64_t id;
  };

  std::vector<Sample> draw_sample(Rank& rank, const Points& points, std::uint64_t total);
  void fit_grid(const std::vector<Sample>& sample);
  [[nodiscard]] Place place_of(const Sample& point) const;

  std::size_t dimension_ = 0;
  Lattice lattice_;
  Vec3 origin_{};
  double scale_ = 0;
  std::vector<Place> cuts_;  // Where each piece but the first starts.
  WrappedPoints wrapped_;
  Buffer<std::uint32_t> pieces_;
};

}  // namespace nearcell::mpi
