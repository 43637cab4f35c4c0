#include "search/scene.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

void Scene::set_space(const Input& input) {
  const Points& queries = input.queries ? *input.queries : input.points;
  check_shape(input.points, "points");
  check_shape(queries, "queries");
  dimension_ = input.points.dimension();
  if (queries.dimension() != dimension_) {
    throw InputError(message("the queries are ", queries.dimension(), "-D, but the points are ",
                             dimension_, "-D"));
  }
  rows_ = queries.size();
  separate_ = input.queries.has_value();
  lattice_ = Lattice(input.cell, input.periodic, dimension_);
  if (input.cell || input.periodic) return;
  for (const Index* grid : {input.points.index_, queries.index_}) {
    if (grid == nullptr || !grid->lattice().is_periodic()) continue;
    if (lattice_.is_periodic() && lattice_ != grid->lattice()) {
      throw InputError("the two grids have different cells; give the search the one to use");
    }
    lattice_ = grid->lattice();
  }
}

void Scene::build(const Input& input, std::size_t leaf_capacity, Team& team) {
  const auto index_of = [&](const Points& points, const char* noun, std::size_t leaf, Index& own) {
    if (points.index_ != nullptr && points.index_->lattice() == lattice_) return points.index_;
    own.build(points, noun, lattice_, {leaf}, kernels_, team);
    return static_cast<const Index*>(&own);
  };
  queries_ = points_ = index_of(input.points, "point", leaf_capacity, own_points_);
  if (!input.queries) return;
  // Leaves of sparse queries should cover no more space than the largest of the points.
  const std::size_t leaf = Index::kLargestLeaf * rows_ / (input.points.size() + 1) + 1;
  queries_ = index_of(*input.queries, "query", std::min(leaf, leaf_capacity), own_queries_);
}

void Scene::set_rows(std::size_t rows, std::size_t dimension) {
  rows_ = rows;
  dimension_ = dimension;
  lattice_ = {};
}

void Scene::set_radius(double radius) {
  radius_ = radius;
  horizon_ = Horizon::of_radius(lattice_, points().spread(), queries().spread(), radius);
}

}  // namespace nearcell
