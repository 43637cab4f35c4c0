// What one search runs on: the indexed points and queries, and for a radius search the cutoffs and
// the images between them.
#pragma once

#include <cstdint>
#include <optional>

#include "geometry/images.hpp"
#include "geometry/lattice.hpp"
#include "grid/attributes.hpp"
#include "grid/index.hpp"
#include "search/entries.hpp"
#include "search/horizon.hpp"
#include "search/pair_cutoffs.hpp"

namespace nearcell {

/// For a nearest search of points that are held in the order that breaks ties, but go by other
/// numbers. Any member may be null.
struct Renumbering {
  const std::uint32_t* of_points = nullptr;  ///< What an entry holds for each point.
  const std::uint32_t* of_rows = nullptr;    ///< Where the list has each row.
  /// The point that each query is. Such queries are not separate.
  const std::uint32_t* own_points = nullptr;
};

/// For a radius search whose rows ascend, and are halved, by a key in place of the index.
struct SortKeys {
  const std::uint32_t* of_points = nullptr;  ///< A permutation, or null for no keys.
  const std::uint32_t* points = nullptr;     ///< Its inverse.
  /// Whether the keys ascend over the points that their Index had before it was extended.
  bool ascend_as_built = false;

  [[nodiscard]] std::uint32_t of(std::uint32_t index) const {
    return of_points != nullptr ? of_points[index] : index;
  }
};

/// What an entry holds for a point.
struct PointNumbers {
  std::uint32_t first = 0;
  const std::uint32_t* table = nullptr;

  std::uint32_t operator()(std::uint32_t index) const {
    return table != nullptr ? table[index] : first + index;
  }
};

/// The point that a row belongs to, where queries are not separate.
using OwnPoints = PointNumbers;

/// What all searches take.
struct Input {
  const Points& points;
  const std::optional<Points>& queries;
  const std::optional<RowRange>& rows;
  const std::optional<Cell>& cell;
  const std::optional<Periodic>& periodic;
  Renumbering renumbering{};
  SortKeys keys{};
  bool skip_invalid = false;

  /// Throws InputError if the shapes disagree. Returns the rows that are asked for.
  [[nodiscard]] RowRange checked_rows() const;

  /// The lattice of the cell, or else that of a Grid among the inputs.
  [[nodiscard]] Lattice lattice() const;
};

/// Within a search, rows count from the first that was asked for.
class Scene {
 public:
  explicit Scene(const kernels::Kernels& kernels) : kernels_(kernels) {}

  /// Checks the shapes and the cell, and takes the input.
  void set_input(const Input& input);

  /// Comes between set_input and build. `skin` is added to every cutoff.
  void set_cutoff(const Cutoff& cutoff, double skin, Team& team);

  /// Checks and indexes the points. A Grid in the same cell lends its index. With a cutoff, throws
  /// InputError if the shifts would not fit.
  void build(std::size_t leaf_capacity, Team& team);

  /// For rows that belong to no points, in open space.
  void set_rows(std::size_t rows, std::size_t dimension);

  /// Lists the images within reach, which may take much memory. Unless `any_entries`, only the
  /// home cell is.
  void list_images(bool any_entries, const Team& team);

  [[nodiscard]] const kernels::Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t rows() const { return rows_.end - rows_.begin; }
  /// The caller's number for row 0.
  [[nodiscard]] std::uint32_t first_row() const { return static_cast<std::uint32_t>(rows_.begin); }
  [[nodiscard]] const Renumbering& renumbering() const { return renumbering_; }
  [[nodiscard]] OwnPoints own_points() const { return {first_row(), renumbering_.own_points}; }
  [[nodiscard]] PointNumbers numbers() const {
    return {static_cast<std::uint32_t>(point_attributes().first_number), renumbering_.of_points};
  }
  [[nodiscard]] const SortKeys& keys() const { return keys_; }
  /// Below this sorted position, the points are in the same order by key as by index.
  [[nodiscard]] std::size_t end_of_plain_order() const { return end_of_plain_order_; }

  [[nodiscard]] const Index& points() const { return *points_; }
  [[nodiscard]] const Index& queries() const { return *queries_; }
  /// The subtrees of queries() that have the rows of a radius search.
  [[nodiscard]] std::span<const Index::Class> query_classes() const { return query_classes_; }
  [[nodiscard]] bool has_separate_queries() const {
    return !is_run_ && renumbering_.own_points == nullptr;
  }
  [[nodiscard]] const Attributes& point_attributes() const { return attributes_of(given_points_); }
  [[nodiscard]] const Attributes& query_attributes() const { return attributes_of(given_queries_); }

  [[nodiscard]] const PairCutoffs& cutoffs() const { return cutoffs_; }
  [[nodiscard]] const ImageTable& images() const { return images_; }
  [[nodiscard]] const Horizon& horizon() const { return horizon_; }

  /// Under these cutoffs, no entry's wrapped point of each class is farther than this.
  [[nodiscard]] Index::Reaches reaches(const ByClass& cutoffs) const;

  /// Once the images are listed.
  [[nodiscard]] const Ruler& ruler() const { return ruler_; }

 private:
  const kernels::Kernels& kernels_;
  Points given_points_;
  Points given_queries_;  // Only those that get rows.
  Lattice lattice_;
  std::size_t dimension_ = 3;
  RowRange rows_;
  Renumbering renumbering_;
  SortKeys keys_;
  std::size_t end_of_plain_order_ = 0;
  bool is_run_ = true;  // Whether the queries are a run of the points.
  bool has_cutoff_ = false;
  bool skip_invalid_ = false;
  PairCutoffs cutoffs_;
  Index point_index_;
  Index query_index_;
  const Index* points_ = &point_index_;
  const Index* queries_ = &point_index_;
  std::span<const Index::Class> query_classes_;
  Horizon horizon_;
  ImageTable images_;
  Ruler ruler_{};
};

}  // namespace nearcell
