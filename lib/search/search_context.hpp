// What one search runs on: its checked input, and the indexes of its points and queries.
#pragma once

#include <optional>
#include <span>

#include "index/index.hpp"
#include "results/sink.hpp"

namespace nearcell {

/// Borrows the options and the points.
struct SearchInput {
  /// Throws InputError if the shapes disagree or the cell is invalid.
  SearchInput(const Points& points, const SearchOptions& options)
      : SearchInput(points, options.queries, {options.cell, options.periodic}, options) {}
  /// The same with other queries and another cell than those of the options.
  SearchInput(const Points& points, const std::optional<Points>& separate_queries,
              const Space& space, const SearchOptions& options);

  [[nodiscard]] bool is_half() const { return options.half || options.half_by_id; }

  const SearchOptions& options;
  Points points;
  Points
      queries;  ///< Those that get rows. Unless they are separate, they are a range of the points.
  bool has_separate_queries;
  Lattice lattice;  ///< That of the cell, or else that of a Grid among the inputs.
  ListShape shape;
};

struct SearchContext {
  const kernels::Kernels& kernels;
  const SearchInput& input;
  const Index& points;
  const Index& queries;
  /// The subtrees of `queries` that have the rows of a radius search.
  std::span<const Index::Class> query_classes;
};

/// Keeps the memory of the indexes from one search to the next.
class Indexer {
 public:
  /// Checks and sorts the points and the queries, into size classes if any are given. A Grid in the
  /// same cell lends its index.
  SearchContext build(const SearchInput& input, std::size_t leaf_capacity,
                      const std::uint8_t* point_classes, const std::uint8_t* query_classes,
                      const kernels::Kernels& kernels, Team& team);

  // Of the last search.
  [[nodiscard]] const Index& points() const { return *points_; }
  [[nodiscard]] const Index& queries() const { return *queries_; }

 private:
  Index own_points_;
  Index own_queries_;
  const Index* points_ = &own_points_;
  const Index* queries_ = &own_points_;
};

}  // namespace nearcell
