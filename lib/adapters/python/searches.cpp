// The searches in one call, and the objects that they take.
#include <algorithm>
#include <limits>

#include "bindings.hpp"
#include "copying.hpp"
#include "docstrings.hpp"
#include "inputs.hpp"
#include "results.hpp"
#include "scalars.hpp"
#include "stream.hpp"

namespace nearcell::python {

namespace {

using nb::handle;
using namespace nb::literals;

// What a Searcher keeps: its index, and the periodic images behind a long row.
constexpr std::size_t kScratchPerPoint = 100;
constexpr std::size_t kScratchPerRowEntry = 200;

std::int64_t k_from(handle k) {
  return integer_from(k, "k", 1, std::numeric_limits<std::int64_t>::max());
}

/// Runs search(a Searcher), which returns the number of entries. After an error the Searcher is
/// dropped, since nobody knows how far it grew.
template <class Search>
void with_searcher(const Resources& resources, std::size_t points, std::size_t rows,
                   const Search& search) {
  const std::size_t size = std::max({points, rows, std::size_t{1}});
  std::unique_ptr<PooledSearcher> pooled = PooledSearcher::borrow(resources, size);
  std::size_t entries = 0;
  const auto run = [&] { pooled->runner.run([&] { entries = search(pooled->searcher); }); };
  try {
    run();
  } catch (const LimitError& error) {
    // What is kept for later searches may be all that was in the way.
    if (error.limit != Limit::kMemory ||
        error.needed > error.allowed + static_cast<double>(release_idle()))
      throw;
    run();
  }
  pooled->note_use(size * kScratchPerPoint +
                   entries / std::max<std::size_t>(rows, 1) * kScratchPerRowEntry);
  recycle(std::move(pooled));
}

template <bool kInPieces>
nb::object find_within(handle points, handle radius, handle cell, handle periodic, handle queries,
                       handle half, handle inclusive, handle include_self, handle shifts,
                       handle distances, handle vectors, handle dtype, handle types, handle radii,
                       handle query_types, handle query_radii, handle exclusions, handle systems,
                       handle query_systems, handle threads, handle memory_limit,
                       handle entry_limit) {
  Systems input({kInPieces ? frozen(points) : nb::borrow(points), cell, periodic,
                 kInPieces ? frozen(queries) : nb::borrow(queries), systems, query_systems});
  const Cutoff cutoff = cutoff_from(radius);
  input.set_attributes(cutoff, types, radii, query_types, query_radii);
  const SearchOptions options = input.options(
      {nb::none(), half, inclusive, include_self, exclusions, shifts, distances, vectors, dtype});
  const Resources resources = resources_from(threads, memory_limit, entry_limit);
  if (kInPieces) return pieces_of(std::move(input), cutoff, 0, options, resources);

  Result<CsrList> result(input.rows(), options);
  with_searcher(resources, input.points().size(), input.rows(), [&](Searcher& searcher) {
    input.search_with(
        [&](const auto& all) { searcher.within(all, cutoff, options, result.list()); });
    return result.list().entries();
  });
  return std::move(result).to_python(input.points().size(), resources);
}

nb::object count_within(handle points, handle radius, handle cell, handle periodic, handle queries,
                        handle half, handle inclusive, handle include_self, handle types,
                        handle radii, handle query_types, handle query_radii, handle exclusions,
                        handle threads, handle entry_limit) {
  Systems input({points, cell, periodic, queries});
  const Cutoff cutoff = cutoff_from(radius);
  input.set_attributes(cutoff, types, radii, query_types, query_radii);
  const SearchOptions options =
      input.options({nb::none(), half, inclusive, include_self, exclusions});
  const Resources resources = resources_from(threads, nb::none(), entry_limit);

  NeighborCounts counts;
  with_searcher(resources, input.points().size(), input.rows(), [&](Searcher& searcher) {
    searcher.within(input.points(), cutoff, options, counts);
    return counts.entries();
  });
  return copy_as<std::int64_t>(counts.counts(), {counts.size()}, resources).object();
}

template <bool kInPieces>
nb::object find_nearest(handle points, handle k, handle cell, handle periodic, handle queries,
                        handle max_distance, handle include_self, handle shifts, handle vectors,
                        handle dtype, handle systems, handle query_systems, handle threads,
                        handle memory_limit, handle entry_limit) {
  Systems input({kInPieces ? frozen(points) : nb::borrow(points), cell, periodic,
                 kInPieces ? frozen(queries) : nb::borrow(queries), systems, query_systems});
  const std::int64_t k_entries = k_from(k);
  const SearchOptions options = input.options({.max_distance = max_distance,
                                               .include_self = include_self,
                                               .shifts = shifts,
                                               .vectors = vectors,
                                               .dtype = dtype});
  const Resources resources = resources_from(threads, memory_limit, entry_limit);
  if (kInPieces) return pieces_of(std::move(input), 0, k_entries, options, resources);

  Result<NearestList> result(input.rows(), options);
  with_searcher(resources, input.points().size(), input.rows(), [&](Searcher& searcher) {
    input.search_with(
        [&](const auto& all) { searcher.nearest(all, k_entries, options, result.list()); });
    return result.list().indices().size();
  });
  return std::move(result).to_python(input.points().size(), resources);
}

nb::object find_in_boxes(handle points, handle low, handle high, handle threads,
                         handle memory_limit, handle entry_limit) {
  const Resources resources = resources_from(threads, memory_limit, entry_limit);
  std::optional<FixedGrid> temporary;
  const FixedGrid& held =
      nb::isinstance<FixedGrid>(points)
          ? nb::cast<const FixedGrid&>(points)
          : temporary.emplace(PointArray(points, "points", 3).points(), GridOptions(), resources);
  const Grid& grid = *held.grid;
  const PointArray lows(low, "low", grid.dimension());
  const PointArray highs(high, "high", grid.dimension());

  const SearchOptions plain;
  Result<CsrList> result(lows.points().size(), plain);
  with_searcher(resources, 0, lows.points().size(), [&](Searcher& searcher) {
    searcher.in_boxes(grid, lows.points(), highs.points(), result.list());
    return result.list().entries();
  });
  return std::move(result).to_python(grid.size(), resources);
}

void make_grid(FixedGrid* self, handle points, handle cell, handle periodic, handle radius,
               handle k, handle cell_width, handle threads) {
  // The new one would silently lose its cell.
  if (nb::isinstance<FixedGrid>(points)) throw_wrong_type(points, "points", "an array-like");
  const Space space = space_from(cell, periodic);
  const PointArray set(points, "points", dimension_of(space));
  const GridOptions options = {.cell = space.cell,
                               .periodic = space.periodic,
                               .radius = optional_real_from(radius, "radius"),
                               .k = k_from(k),
                               .cell_width = optional_real_from(cell_width, "cell_width")};
  new (self) FixedGrid(set.points(), options, resources_from(threads));
}

nb::object order_of(const FixedGrid& self) {
  return copy_as<std::int32_t>(self.grid->order(), {self.grid->size()}, {.threads = 1}).object();
}

void bind_classes(nb::module_& module) {
  const auto none = nb::none();
  nb::class_<FixedGrid>(module, "Grid", nb::is_final(), docstrings::kGrid)
      .def("__init__", make_grid, "points"_a.none(), nb::kw_only(), "cell"_a = none,
           "periodic"_a = none, "radius"_a = none, "k"_a = GridOptions().k, "cell_width"_a = none,
           "threads"_a = none)
      .def("__len__", [](const FixedGrid& self) { return self.grid->size(); })
      .def_prop_ro(
          "dimension", [](const FixedGrid& self) { return self.grid->dimension(); }, "2 or 3.")
      .def_prop_ro(
          "cell_width", [](const FixedGrid& self) { return self.grid->cell_width(); },
          "The width of the grid's cells.")
      .def("order", order_of, docstrings::kGridOrder);

  nb::class_<Exclusions>(module, "Exclusions", nb::is_final(), docstrings::kExclusions)
      .def(
          "__init__",
          [](Exclusions* self, handle pairs) { new (self) Exclusions(exclusions_from(pairs)); },
          "pairs"_a);
}

}  // namespace

void bind_searches(nb::module_& module) {
  bind_classes(module);
  const auto none = nb::none();
  const auto define_within = [&](const char* name, auto function, const char* docstring) {
    module.def(name, function, "points"_a.none(), "radius"_a.none(), nb::kw_only(), "cell"_a = none,
               "periodic"_a = none, "queries"_a = none, "half"_a = false, "inclusive"_a = false,
               "include_self"_a = false, "shifts"_a = false, "distances"_a = false,
               "vectors"_a = false, "dtype"_a = none, "types"_a = none, "radii"_a = none,
               "query_types"_a = none, "query_radii"_a = none, "exclusions"_a = none,
               "systems"_a = none, "query_systems"_a = none, "threads"_a = none,
               "memory_limit"_a = none, "entry_limit"_a = none, docstring);
  };
  define_within("within", find_within<false>, docstrings::kWithin);
  define_within("stream_within", find_within<true>, docstrings::kStreamWithin);
  module.def("count", count_within, "points"_a.none(), "radius"_a.none(), nb::kw_only(),
             "cell"_a = none, "periodic"_a = none, "queries"_a = none, "half"_a = false,
             "inclusive"_a = false, "include_self"_a = false, "types"_a = none, "radii"_a = none,
             "query_types"_a = none, "query_radii"_a = none, "exclusions"_a = none,
             "threads"_a = none, "entry_limit"_a = none, docstrings::kCount);
  const auto define_nearest = [&](const char* name, auto function, const char* docstring) {
    module.def(name, function, "points"_a.none(), "k"_a.none(), nb::kw_only(), "cell"_a = none,
               "periodic"_a = none, "queries"_a = none, "max_distance"_a = none,
               "include_self"_a = false, "shifts"_a = false, "vectors"_a = false, "dtype"_a = none,
               "systems"_a = none, "query_systems"_a = none, "threads"_a = none,
               "memory_limit"_a = none, "entry_limit"_a = none, docstring);
  };
  define_nearest("nearest", find_nearest<false>, docstrings::kNearest);
  define_nearest("stream_nearest", find_nearest<true>, docstrings::kStreamNearest);
  module.def("in_boxes", find_in_boxes, "points"_a.none(), "low"_a.none(), "high"_a.none(),
             nb::kw_only(), "threads"_a = none, "memory_limit"_a = none, "entry_limit"_a = none,
             docstrings::kInBoxes);
}

}  // namespace nearcell::python
