// An index that you hold: build it once, and query it many times, from many threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include "nearcell/cell.hpp"
#include "nearcell/points.hpp"
#include "nearcell/settings.hpp"
#include "nearcell/shift.hpp"

namespace nearcell {

struct GridOptions {
  std::optional<Cell> cell{};
  std::optional<Periodic> periodic{};

  // The usual query, for which the cell width is chosen. Any other is answered just as exactly.
  std::optional<double> radius{};
  std::int64_t k = 16;  ///< Counts only without a radius.

  /// Forces the width of the grid's cells.
  std::optional<double> cell_width{};
};

/// An occupied cell of a Grid.
struct GridCell {
  /// Its points are order()[begin] up to order()[end].
  std::int32_t begin;
  std::int32_t end;
  /// The bounds of those points, as wrapped into the periodic cell.
  std::array<double, 3> low;
  std::array<double, 3> high;
};

/// Why a Grid's single queries are fast or slow. The model is that of docs/how-it-works.md.
struct GridDiagnostics {
  bool is_dense;           ///< Whether the table of cells is an array, and not a hash table.
  double cells_in_bounds;  ///< Within the bounds of the points, occupied or not.

  int model_dimension;
  double model_spacing;
  double model_radius;  ///< Of the usual query.
  // What the model expects of that query.
  double model_cells;
  double model_tests;
};

/// Keeps its own copy of the points' coordinates. Any number of threads may query it while none
/// rebuilds it.
///
/// For many queries, pass it to a Searcher in place of the points or of the queries. It is not
/// sorted again. For one point at a time, use a GridQuery.
class Grid {
 public:
  /// No points yet. The settings apply to building, and the instruction set also to single queries.
  explicit Grid(const Settings& settings = {});
  explicit Grid(const Points& points, const GridOptions& options = {},
                const Settings& settings = {});
  Grid(Grid&& other) noexcept;
  Grid& operator=(Grid&& other) noexcept;
  ~Grid();

  /// Replaces the points. At a steady size this allocates nothing. After an error the grid is
  /// empty.
  void rebuild(const Points& points, const GridOptions& options = {});

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] double cell_width() const;
  [[nodiscard]] GridDiagnostics diagnostics() const;

  // The cell list itself. Views and spans are valid until the next rebuild.

  operator Points() const;

  /// The Morton permutation: the index of the point at each sorted position.
  [[nodiscard]] std::span<const std::int32_t> order() const;

  /// The point at a sorted position, wrapped into the periodic cell.
  [[nodiscard]] std::array<double, 3> wrapped(std::size_t position) const;

  /// The occupied cells, in Morton order. Each call lists them anew.
  std::span<const GridCell> list_cells();

  /// Puts one of the host's arrays in Morton order. It may have several elements a point.
  template <std::ranges::contiguous_range R>
    requires std::is_trivially_copyable_v<std::ranges::range_value_t<R>>
  void reorder(R&& values) {
    reorder_bytes(std::ranges::data(values), std::ranges::size(values),
                  sizeof(std::ranges::range_value_t<R>));
  }

  struct State;

 private:
  friend const State& state_of(const Grid& grid);
  void reorder_bytes(void* values, std::size_t count, std::size_t bytes_each);

  std::unique_ptr<State> state_;
};

/// One point, in 2-D or 3-D.
class Position {
 public:
  Position(double x, double y) : coordinates_{x, y, 0}, dimension_(2) {}
  Position(double x, double y, double z) : coordinates_{x, y, z}, dimension_(3) {}

  /// From a std::array, a C array or an Eigen vector.
  template <detail::PlainPoint P>
  Position(const P& point) : dimension_(detail::kDimensionOf<P>) {
    for (std::size_t c = 0; c < dimension_; ++c) coordinates_[c] = std::data(point)[c];
  }

  [[nodiscard]] const std::array<double, 3>& coordinates() const { return coordinates_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }

 private:
  std::array<double, 3> coordinates_{};
  std::size_t dimension_;
};

struct Neighbor {
  std::int32_t index;
  Shift shift;
  double distance;
  std::array<double, 3> vector;  ///< From the query.
};

/// The work of single queries. Unlike results, it depends on the cell width.
struct WorkCounters {
  /// Looked up in the table, empty or not, and nodes of the tree scanned.
  std::uint64_t cells = 0;
  std::uint64_t tests = 0;  ///< Points whose distance was computed.
  std::uint64_t hits = 0;   ///< Entries returned.
};

/// Queries a Grid one point at a time. Each thread needs its own. It refers to the Grid object,
/// which must outlive it, but may be rebuilt or assigned to between queries. Results last until the
/// next query. Once it has seen its longest result, a query allocates nothing.
///
/// These are separate queries, so a point of the grid finds itself.
class GridQuery {
 public:
  explicit GridQuery(const Grid& grid);
  explicit GridQuery(const Grid&& grid) = delete;
  GridQuery(GridQuery&& other) noexcept;
  GridQuery& operator=(GridQuery&& other) noexcept;
  ~GridQuery();

  /// Ascending by index, then by shift.
  std::span<const Neighbor> within(const Position& point, double radius, bool inclusive = false);

  /// Nearest first. There may be fewer than k.
  std::span<const Neighbor> nearest(const Position& point, std::int64_t k,
                                    std::optional<double> max_distance = {});

  /// The points with low <= p <= high on every axis, ascending. It compares coordinates as they
  /// were given, and ignores the cell.
  std::span<const std::int32_t> in_box(const Position& low, const Position& high);

  /// Adds the work of each later query to `counters`. Null, the default, counts nothing.
  void count_into(WorkCounters* counters);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell
