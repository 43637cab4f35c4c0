// Finds which of a rank's points lie near the region of another rank, in any periodic image.
//
// Every rank learns one box around each region. Ranks whose boxes are in reach then send each other
// finer ones, the top nodes of their indexes, and the traversal finds the points near those.
// Regions may have any shape and may overlap, and the reach may span many of them.
#pragma once

#include <vector>

#include "distributed/communication_plan.hpp"
#include "geometry/images.hpp"
#include "search/search_bounds.hpp"

namespace nearcell::mpi {

class HaloFinder {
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

  explicit HaloFinder(const std::shared_ptr<Rank>& rank) : rank_(*rank), box_plan_(rank) {}

  /// Collective. Plans to send each of `points` to every other rank whose `region` it may reach.
  void find(const Index& points, const Reach& reach, const Index& region, CommunicationPlan& plan);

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

  /// A node of a region's tree, in a form that can be sent.
  struct Branch {
    Box box;
    double size = 0;           ///< The largest.
    std::size_t children = 0;  ///< How far on its two children are, or 0 for a leaf.

    friend const Branch* children_of(const Branch& branch) {
      return branch.children > 0 ? &branch + branch.children : nullptr;
    }
  };

  struct Task {
    const Node* node = nullptr;
    double size = 0;
    std::vector<CommunicationPlan::Send> sends;
  };

  /// Appends the top of a tree to `out`, and returns the node that each new branch stands for.
  template <class N, class Descends>
  static std::vector<const N*> copy_top(const N& root, const Descends& descends,
                                        std::vector<Branch>& out);

  void plan_tasks(const Index& points);
  void list_branches(const Index& region);
  void list_images(const Lattice& lattice);
  void exchange_boxes();
  void list_sends(const Index& points, Task& task, Worker& worker) const;
  /// The squared distance between wrapped points within which these sizes may reach each other.
  [[nodiscard]] double squared_reach(double point_size, double region_size) const;

  Rank& rank_;
  Reach reach_{};
  std::vector<Branch> branches_;
  std::vector<Task> tasks_;
  std::vector<Outline> outlines_;
  SearchBounds bounds_;
  ImageTable images_;
  CommunicationPlan box_plan_;
  Buffer<Branch> boxes_;
  Buffer<CommunicationPlan::Send> sends_;
};

}  // namespace nearcell::mpi
