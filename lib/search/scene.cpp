#include "search/scene.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

RowRange Input::checked_rows() const {
  const Points& asking = queries ? *queries : points;
  check_shape(points, "points");
  if (queries) check_shape(asking, "queries");
  if (asking.dimension() != points.dimension()) {
    throw InputError(message("the queries are ", asking.dimension(), "-D, but the points are ",
                             points.dimension(), "-D"));
  }
  const std::size_t all = attributes_of(asking).owned.value_or(asking.size());
  const RowRange range = rows.value_or(RowRange{0, all});
  if (range.begin > range.end || range.end > all) {
    throw InputError(message("the rows from ", range.begin, " up to ", range.end,
                             " were asked for, but the list has ", all));
  }
  return range;
}

Lattice Input::lattice() const {
  Lattice lattice(cell, periodic, points.dimension());
  if (cell || periodic) return lattice;
  for (const Index* grid : {index_of(points), queries ? index_of(*queries) : nullptr}) {
    if (grid == nullptr || !grid->lattice().is_periodic()) continue;
    if (lattice.is_periodic() && lattice != grid->lattice()) {
      throw InputError("the two grids have different cells; give the search the one to use");
    }
    lattice = grid->lattice();
  }
  return lattice;
}

void Scene::set_input(const Input& input) {
  rows_ = input.checked_rows();
  lattice_ = input.lattice();
  dimension_ = input.points.dimension();
  is_run_ = !input.queries;
  renumbering_ = input.renumbering;
  keys_ = input.keys;
  has_cutoff_ = false;
  skip_invalid_ = input.skip_invalid;
  given_points_ = input.points;
  given_queries_ = slice(is_run_ ? input.points : *input.queries, rows_.begin, rows_.end);
}

void Scene::set_cutoff(const Cutoff& cutoff, double skin, Team& team) {
  cutoffs_.reset(cutoff, skin, given_points_, given_queries_,
                 is_run_ ? std::optional(rows_.begin) : std::nullopt, team);
  has_cutoff_ = true;
}

void Scene::build(std::size_t leaf_capacity, Team& team) {
  const auto index = [&](const Points& points, const char* noun, const Index::Layout& layout,
                         Index& own) -> const Index* {
    const Index* grid = index_of(points);
    if (grid != nullptr && grid->lattice() == lattice_ && layout.classes == nullptr) return grid;
    own.build(points, noun, lattice_, layout, kernels_, team);
    return &own;
  };
  const std::size_t size = given_points_.size();
  queries_ = points_ =
      index(given_points_, "point",
            {leaf_capacity, {}, has_cutoff_ ? cutoffs_.point_classes() : nullptr, skip_invalid_},
            point_index_);
  const bool is_lent = points_ != &point_index_;
  end_of_plain_order_ = keys_.of_points == nullptr         ? size
                        : is_lent && keys_.ascend_as_built ? points_->size_as_built()
                                                           : 0;
  query_classes_ = points_->classes();
  if (is_run_ && rows() < size && rows() > 0 && rows_.begin == 0 &&
      rows() == points_->size_as_built()) {
    query_classes_ = query_classes_.first(points_->skipped() < rows() ? 1 : 0);
  } else if (!is_run_ || rows() != size) {
    // Leaves of sparse queries should cover no more space than the largest of the points.
    const std::size_t leaf = std::min(Index::kLargestLeaf * rows() / (size + 1) + 1, leaf_capacity);
    queries_ = index(given_queries_, has_separate_queries() ? "query" : "point",
                     {leaf, {}, has_cutoff_ ? cutoffs_.query_classes() : nullptr, skip_invalid_},
                     query_index_);
    query_classes_ = queries_->classes();
  }
  if (has_cutoff_) {
    horizon_ =
        Horizon::of_radius(lattice_, points().spread(), queries().spread(), cutoffs_.largest());
  }
}

void Scene::set_rows(std::size_t rows, std::size_t dimension) {
  rows_ = {0, rows};
  dimension_ = dimension;
  lattice_ = {};
  given_points_ = {};
  renumbering_ = {};
  ruler_ = {.kernels = &kernels_};
}

Index::Reaches Scene::reaches(const ByClass& cutoffs) const {
  Index::Reaches reaches;
  for (const Index::Class& group : points().classes())
    reaches[group.number] = horizon_.widen(cutoffs[group.number]);
  return reaches;
}

void Scene::list_images(bool any_entries, const Team& team) {
  images_.list_all(lattice_, any_entries ? horizon_.images : Vec3{}, team.stop_check());
  const WrappedPoints& to = points().points();
  const WrappedPoints& from = queries().points();
  ruler_ = {&kernels_,    lattice_.vectors(), to.originals(),   from.originals(),
            to.periods(), from.periods(),     images_.periods()};
}

}  // namespace nearcell
