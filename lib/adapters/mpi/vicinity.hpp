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
  /// A size for each point of a set, or one for all.
  struct Sizes {
    double all = 0;
    const double* each = nullptr;

    double operator[](std::size_t i) const { return each != nullptr ? each[i] : all; }
  };

  /// A point reaches one of a region as far as the greater of their sizes, or their sum.
  struct Reach {
    Sizes points;
    Sizes region{};
    bool adds = false;
  };

  explicit Vicinity(const std::shared_ptr<Rank>& rank) : rank_(*rank), box_route_(rank) {}

  /// Collective. Lays a route for each of `points` to every other rank whose `region` it may reach.
  void find(const Index& points, const Reach& reach, const Index& region, Route& route);

 private:
  /// What every rank knows of every other.
  struct Outline {
    Spread points;
    Spread region;
    double point_size;  ///< The largest.
    double region_size;
    bool has_points;
    bool has_region;
  };

  /// A node of a region's tree. Those below it follow it.
  struct Branch {
    Box box;
    double size;  ///< The largest.
    std::size_t descendants;
  };

  struct Task {
    const Node* node = nullptr;
    double size = 0;
    std::vector<Route::Trip> trips;
  };

  void plan_tasks(const Index& points);
  void list_branches(const Index& region);
  void list_images(const Lattice& lattice);
  void exchange_boxes();
  void list_trips(const Index& points, Task& task, Worker& worker) const;
  /// The squared distance between wrapped points within which these sizes may reach each other.
  [[nodiscard]] double squared_reach(double point_size, double region_size) const;

  Rank& rank_;
  Reach reach_{};
  std::vector<Branch> branches_;
  std::vector<Task> tasks_;
  std::vector<Outline> outlines_;
  Horizon horizon_;
  ImageTable images_;
  Route box_route_;
  Buffer<Branch> boxes_;
  Buffer<Route::Trip> trips_;
};

}  // namespace nearcell::mpi
