#include "search/search_context.hpp"

#include "base/message.hpp"

namespace nearcell {

SearchInput::SearchInput(const Points& points, const std::optional<Points>& separate_queries,
                         const Space& space, const SearchOptions& options)
    : options(options), points(points), has_separate_queries(separate_queries.has_value()) {
  const Points& asking = has_separate_queries ? *separate_queries : points;
  check_shape(points, kPointsName);
  if (has_separate_queries) check_shape(asking, kQueriesName);
  if (asking.dimension() != points.dimension()) {
    throw InputError(message("the queries are ", asking.dimension(), "-D, but the points are ",
                             points.dimension(), "-D"),
                     {PointSet::kQueries});
  }
  const std::size_t all = attributes_of(asking).owned.value_or(asking.size());
  const auto [begin, end] = options.rows.value_or(RowRange{0, all});
  if (begin > end || end > all) {
    throw InputError(message("the rows from ", begin, " up to ", end,
                             " were asked for, but the list has ", all));
  }
  queries = slice(asking, begin, end);

  lattice = Lattice(space, points.dimension());
  for (const Index* grid : {index_of(points), index_of(asking)}) {
    if (space.cell || space.periodic || grid == nullptr || !grid->lattice().is_periodic()) continue;
    if (lattice.is_periodic() && lattice != grid->lattice())
      throw InputError("the two grids have different cells; give the search the one to use");
    lattice = grid->lattice();
  }
  shape = {end - begin, points.dimension(), begin,
           static_cast<std::uint32_t>(attributes_of(points).first_number), lattice.is_periodic()};
}

SearchContext Indexer::build(const SearchInput& input, std::size_t leaf_capacity,
                             const std::uint8_t* point_classes, const std::uint8_t* query_classes,
                             const kernels::Kernels& kernels, Team& team) {
  const auto index = [&](const Points& points, const SetName& name, std::size_t leaf,
                         const std::uint8_t* classes, Index& own) -> const Index* {
    const Index* lent = index_of(points);
    if (lent != nullptr && lent->lattice() == input.lattice && classes == nullptr &&
        !lent->has_size_classes())
      return lent;
    own.build(points, name, input.lattice, {leaf, {}, classes, input.options.skip_invalid}, kernels,
              team);
    return &own;
  };
  queries_ = points_ = index(input.points, kPointsName, leaf_capacity, point_classes, own_points_);
  std::span classes = points_->classes();
  const std::size_t rows = input.shape.rows;
  const bool are_leading = !input.has_separate_queries && input.shape.first_row == 0;
  if (are_leading && rows > 0 && rows < points_->size() && rows == points_->size_as_built()) {
    classes = classes.first(points_->skipped() < rows ? 1 : 0);
  } else if (!are_leading || rows != points_->size()) {
    // A tile is at least a leaf, which should cover no more space than the largest of the points.
    // A nearest search cuts the leaves itself.
    const std::size_t leaf =
        leaf_capacity < Index::kMaxLeaf
            ? leaf_capacity
            : std::min(Index::kMaxLeaf * rows / (points_->size() + 1) + 1, leaf_capacity);
    queries_ = index(input.queries, input.has_separate_queries ? kQueriesName : kPointsName, leaf,
                     query_classes, own_queries_);
    classes = queries_->classes();
  }
  return {kernels, input, *points_, *queries_, classes};
}

}  // namespace nearcell
