// The arguments of a search, as the library's types. Shapes are checked here, and values there.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "arrays.hpp"
#include "nearcell/batch.hpp"
#include "nearcell/cutoff.hpp"
#include "nearcell/exclusions.hpp"
#include "nearcell/grid.hpp"
#include "nearcell/verlet.hpp"
#include "runner.hpp"

namespace nearcell::python {

/// nearcell.Grid. It is never rebuilt, so any number of threads can search it without a lock.
struct FixedGrid {
  FixedGrid(const Points& points, const GridOptions& options, const Resources& resources)
      : runner(resources) {
    runner.run([&] { grid.emplace(points, options, runner.settings()); });
  }

  Runner runner;
  std::optional<Grid> grid;
};

/// Points from an array-like or a Grid. It keeps alive the arrays that they borrow.
class PointArray {
 public:
  /// `usual_dimension` is that of an empty list, whose shape tells none.
  PointArray(nb::handle value, const char* name, std::size_t usual_dimension);

  // None gives nothing. An attribute that `cutoff` would ignore is an error.
  void set_types(nb::handle value, const char* name, const Cutoff& cutoff);
  void set_radii(nb::handle value, const char* name, const Cutoff& cutoff);

  [[nodiscard]] const Points& points() const { return points_; }

 private:
  template <class T>
  Array one_for_each_point(nb::handle value, const char* name) const;

  Points points_;
  nb::object grid_;
  Array coordinates_;
  Array types_;
  Array radii_;
};

/// Of one system.
Space space_from(nb::handle cell, nb::handle periodic);

inline std::size_t dimension_of(const Space& space) {
  return space.cell ? space.cell->dimension() : 3;
}

/// From a number or a nearcell.Cutoff.
Cutoff cutoff_from(nb::handle radius);

/// From None, pairs or a nearcell.Exclusions.
Exclusions exclusions_from(nb::handle value);

/// The arguments that choose the entries and what is kept of them. Those left out are off.
struct OptionArguments {
  nb::handle max_distance = nb::none();
  nb::handle half = Py_False;
  nb::handle inclusive = Py_False;
  nb::handle include_self = Py_False;
  nb::handle exclusions = nb::none();
  nb::handle shifts = Py_False;
  nb::handle distances = Py_False;
  nb::handle vectors = Py_False;
  nb::handle dtype = nb::none();
};

SearchOptions options_from(const OptionArguments& arguments);

/// What a radius or nearest search looks at: one system, or a batch of them.
class Systems {
 public:
  struct Arguments {
    nb::handle points;
    nb::handle cell;
    nb::handle periodic;
    nb::handle queries;
    nb::handle systems = nb::none();
    nb::handle query_systems = nb::none();
  };

  explicit Systems(const Arguments& arguments);

  void set_attributes(const Cutoff& cutoff, nb::handle types, nb::handle radii,
                      nb::handle query_types, nb::handle query_radii);

  /// With the cell and the queries.
  [[nodiscard]] SearchOptions options(const OptionArguments& arguments) const {
    SearchOptions options = options_from(arguments);
    options.cell = space_.cell;
    options.periodic = space_.periodic;
    if (queries_) options.queries = queries_->points();
    return options;
  }

  /// Calls search(the Batch), or search(the Points) of one system.
  template <class Search>
  void search_with(const Search& search) const {
    if (!is_batch_) return search(points());
    search(Batch{points(), offsets_.elements<const std::int64_t>(), cells_, periodic_,
                 query_offsets_.elements<const std::int64_t>()});
  }

  [[nodiscard]] bool is_batch() const { return is_batch_; }
  [[nodiscard]] const Points& points() const { return points_.points(); }
  [[nodiscard]] std::size_t rows() const {
    return (queries_ ? *queries_ : points_).points().size();
  }

 private:
  void read_batch(const Arguments& arguments);
  void read_cells(const Array& cells);
  void read_periodic(const Array& flags);

  bool is_batch_;
  Space space_;  // In a batch, only what applies to every system.
  PointArray points_;
  std::optional<PointArray> queries_;
  Array offsets_;
  Array query_offsets_;
  std::vector<Cell> cells_;
  std::vector<Periodic> periodic_;
};

}  // namespace nearcell::python
