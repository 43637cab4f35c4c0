// Finds which of a rank's points lie near the region of another rank, in any periodic image.
//
// Every rank learns one box around each region. Ranks whose boxes are in reach then send each other
// finer ones, the top nodes of their indexes, and the walk finds the points near those. Regions may
// have any shape and may overlap, and the reach may span many of them.
#pragma once

#include <vector>

#include "adapters/mpi/route.hpp"
#include "geometry/images.hpp"
#include "grid/index.hpp"

namespace nearcell::mpi {

class Vicinity {
 public:
  /// How far a point reaches: the lesser of `most` and its own.
  struct Reach {
    double most;
    const double* own = nullptr;
  };

  explicit Vicinity(const std::shared_ptr<Rank>& rank) : rank_(*rank), box_route_(rank) {}

  /// Collective. Lays a route for each of `points` to every other rank whose `region` it may reach.
  void find(const Index& points, const Reach& reach, const Index& region, Route& route);

 private:
  /// What every rank knows of every other.
  struct Outline {
    Spread points;
    Spread region;
    double reach;
    bool has_points;
    bool has_region;
  };

  /// A node of a region's tree. Those below it follow it.
  struct Branch {
    Box box;
    std::size_t descendants;
  };

  struct Task {
    const Node* node = nullptr;
    double reach = 0;
    std::vector<Route::Trip> trips;
  };

  void plan_tasks(const Index& points, const Reach& reach);
  void list_images(const Lattice& lattice);
  static void list_boxes(const Node& node, std::size_t most, std::span<const Box> near,
                         double limit, std::vector<Branch>& boxes);
  void exchange_boxes(const Index& region);
  void list_trips(const Index& points, const Reach& reach, Task& task, Worker& worker) const;
  [[nodiscard]] double squared(double reach) const;

  Rank& rank_;
  std::vector<Task> tasks_;
  std::vector<Outline> outlines_;
  Horizon horizon_;
  ImageTable images_;
  Route box_route_;
  Buffer<Branch> boxes_;
  Buffer<Route::Trip> trips_;
};

}  // namespace nearcell::mpi
