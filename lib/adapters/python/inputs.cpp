#include "inputs.hpp"

#include <array>
#include <span>

#include "scalars.hpp"

namespace nearcell::python {

namespace {

bool is_dimension(std::size_t extent) { return extent == 2 || extent == 3; }

/// Whether the axes from `first` on are edge lengths or a square matrix.
bool ends_in_cell(const Array& array, std::size_t first) {
  if (array.axes() <= first || !is_dimension(array.extent(first))) return false;
  return array.axes() == first + 1 ||
         (array.axes() == first + 2 && array.extent(first + 1) == array.extent(first));
}

/// From one flag for all axes, or one for each.
Periodic periodic_of(std::span<const std::uint8_t> flags) {
  if (flags.size() == 1) return flags[0] != 0;
  if (flags.size() == 2) return {flags[0] != 0, flags[1] != 0};
  return {flags[0] != 0, flags[1] != 0, flags[2] != 0};
}

Periodic periodic_from(nb::handle value) {
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  const Array flags = Array::packed<bool>(value, "periodic");
  if (flags.axes() > 1 || (flags.axes() == 1 && !is_dimension(flags.size())))
    flags.refuse_shape("periodic", "one flag, or one for each axis");
  return periodic_of(flags.elements<const std::uint8_t>());
}

/// Makes something of each slice along the first axis of a packed array.
template <class T, class Make>
auto make_of_each(const Array& array, const Make& make) {
  const std::span<const T> elements = array.elements<const T>();
  const std::size_t count = array.extent(0);
  const std::size_t each = count > 0 ? elements.size() / count : 0;
  std::vector<decltype(make(elements))> made;
  made.reserve(count);
  for (std::size_t s = 0; s < count; ++s) made.push_back(make(elements.subspan(s * each, each)));
  return made;
}

Array offsets_from(nb::handle value, const char* name) {
  Array offsets = Array::packed<std::int64_t>(value, name);
  if (offsets.axes() != 1 || offsets.size() == 0)
    offsets.refuse_shape(name, "(B + 1,): where each of B systems begins, and where the last ends");
  return offsets;
}

template <Coordinate T>
Points points_in(const Array& array) {
  return Points::strided(array.data<const T>(), array.extent(0), array.extent(1), array.stride(0),
                         array.stride(1));
}

Cutoff cutoff_from_rule(nb::handle cutoff) {
  const std::string rule = text_of(cutoff.attr("rule"));
  if (rule == "sum_of_radii") return Cutoff::sum_of_radii();
  if (rule == "max_of_radii") return Cutoff::max_of_radii();
  if (rule == "query_radius") return Cutoff::query_radius();
  if (rule != "by_type" && rule != "by_type_squared")
    throw InputError(message("no cutoff rule is named '", rule, "'"));
  const char* name = "the table of cutoffs";
  const Array table = Array::packed<double>(cutoff.attr("table"), name);
  if (table.axes() != 2 || table.extent(0) != table.extent(1))
    table.refuse_shape(name, "a row and a column for each type");
  return (rule == "by_type" ? Cutoff::by_type
                            : Cutoff::by_type_squared)(table.elements<const double>());
}

}  // namespace

PointArray::PointArray(nb::handle value, const char* name, std::size_t usual_dimension) {
  if (value.type().is(nb::type<FixedGrid>())) {
    grid_ = nb::borrow(value);
    points_ = *nb::cast<const FixedGrid&>(value).grid;
    return;
  }
  coordinates_ = Array::strided_reals(value, name);
  if (coordinates_.axes() == 2 && is_dimension(coordinates_.extent(1))) {
    points_ = coordinates_.is_float32() ? points_in<float>(coordinates_)
                                        : points_in<double>(coordinates_);
  } else if (coordinates_.has_shape({0})) {
    points_ = Points::interleaved<double>(nullptr, 0, usual_dimension);
  } else {
    coordinates_.refuse_shape(name, "(n, 2) or (n, 3)");
  }
}

template <class T>
Array PointArray::one_for_each_point(nb::handle value, const char* name) const {
  Array array = Array::packed<T>(value, name);
  if (!array.has_shape({points_.size()}))
    array.refuse_shape(name, message("(", points_.size(), ",)"));
  return array;
}

void PointArray::set_types(nb::handle value, const char* name, const Cutoff& cutoff) {
  if (value.is_none()) return;
  if (cutoff.rule() != Cutoff::Rule::kTypes)
    throw InputError(message(name, " are given, but the radius is not Cutoff.by_type(...)"));
  types_ = one_for_each_point<std::int32_t>(value, name);
  points_ = points_.with_types(types_.elements<const std::int32_t>());
}

void PointArray::set_radii(nb::handle value, const char* name, const Cutoff& cutoff) {
  if (value.is_none()) return;
  if (cutoff.rule() == Cutoff::Rule::kRadius || cutoff.rule() == Cutoff::Rule::kTypes)
    throw InputError(message(name, " are given, but the radius is not a Cutoff that uses them"));
  radii_ = one_for_each_point<double>(value, name);
  points_ = points_.with_radii(radii_.elements<const double>());
}

Space space_from(nb::handle cell, nb::handle periodic) {
  Space space;
  if (!cell.is_none()) {
    const Array numbers = Array::packed<double>(cell, "cell");
    if (!ends_in_cell(numbers, 0))
      numbers.refuse_shape("cell", "(d,) for edge lengths or (d, d) for vectors, with d 2 or 3");
    space.cell.emplace(numbers.elements<const double>());
  }
  if (!periodic.is_none()) space.periodic = periodic_from(periodic);
  return space;
}

Cutoff cutoff_from(nb::handle radius) {
  if (!PyNumber_Check(radius.ptr()) &&
      nb::isinstance(radius, nb::module_::import_("nearcell._cutoff").attr("Cutoff"))) {
    return cutoff_from_rule(radius);
  }
  return real_from(radius, "radius", "a number or a nearcell.Cutoff");
}

Exclusions exclusions_from(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<Exclusions>(value)) return nb::cast<const Exclusions&>(value);
  const Array pairs = Array::packed<std::int64_t>(value, "exclusions");
  if (pairs.has_shape({0})) return {};
  if (pairs.axes() != 2 || pairs.extent(1) != 2) pairs.refuse_shape("exclusions", "(m, 2)");
  const std::span rows(pairs.data<const Exclusions::Pair>(), pairs.extent(0));
  Runner runner({.threads = 1});
  Exclusions exclusions;
  runner.run([&] { exclusions = Exclusions(rows, runner.settings().should_stop); });
  return exclusions;
}

SearchOptions options_from(const OptionArguments& arguments) {
  return {.max_distance = optional_real_from(arguments.max_distance, "max_distance"),
          .half = flag_from(arguments.half, "half"),
          .inclusive = flag_from(arguments.inclusive, "inclusive"),
          .include_self = flag_from(arguments.include_self, "include_self"),
          .exclusions = exclusions_from(arguments.exclusions),
          .shifts = flag_from(arguments.shifts, "shifts"),
          .distances = flag_from(arguments.distances, "distances"),
          .vectors = flag_from(arguments.vectors, "vectors"),
          .float32 = asks_for_float32(arguments.dtype)};
}

Systems::Systems(const Arguments& arguments)
    : is_batch_(!arguments.systems.is_none()),
      space_(is_batch_ ? Space() : space_from(arguments.cell, arguments.periodic)),
      points_(arguments.points, "points", dimension_of(space_)) {
  if (!arguments.queries.is_none())
    queries_.emplace(arguments.queries, "queries", points().dimension());
  if (arguments.query_systems.is_none() == (is_batch_ && queries_))
    throw InputError("query_systems must be given if both systems and queries are, and only then");
  if (is_batch_) read_batch(arguments);
}

void Systems::read_batch(const Arguments& arguments) {
  offsets_ = offsets_from(arguments.systems, "systems");
  if (queries_) query_offsets_ = offsets_from(arguments.query_systems, "query_systems");
  if (!arguments.cell.is_none()) read_cells(Array::packed<double>(arguments.cell, "cell"));
  if (!arguments.periodic.is_none())
    read_periodic(Array::packed<bool>(arguments.periodic, "periodic"));
}

void Systems::read_cells(const Array& cells) {
  const std::size_t count = offsets_.size() - 1;
  const std::size_t d = points().dimension();
  // With d systems, (d, d) could be one matrix for all, or the edge lengths of each.
  const bool allows_edges = count != d;
  if (cells.has_shape({1, d}) || cells.has_shape({1, d, d})) {
    space_.cell.emplace(cells.elements<const double>());
  } else if (cells.has_shape({count, d, d}) || (allows_edges && cells.has_shape({count, d}))) {
    cells_ = make_of_each<double>(cells, [](auto numbers) { return Cell(numbers); });
  } else {
    cells.refuse_shape("cell", message("(1, ", d, ", ", d, ") or (1, ", d,
                                       ") for a cell that all systems share, or (", count, ", ", d,
                                       ", ", d, ") with one for each system"));
  }
}

void Systems::read_periodic(const Array& flags) {
  const std::size_t count = offsets_.size() - 1;
  const std::size_t d = points().dimension();
  // With d systems, (d,) could be a flag for each axis, or for each system.
  const bool allows_one_each = count != d;
  if (flags.axes() == 0 || flags.has_shape({1}) || flags.has_shape({1, d})) {
    space_.periodic = periodic_of(flags.elements<const std::uint8_t>());
  } else if (flags.has_shape({count, d}) || (allows_one_each && flags.has_shape({count}))) {
    periodic_ = make_of_each<std::uint8_t>(flags, periodic_of);
  } else {
    flags.refuse_shape("periodic", message("(1, ", d, ") for flags that all systems share, or (",
                                           count, ", ", d, ") with a row for each system"));
  }
}

void Systems::set_attributes(const Cutoff& cutoff, nb::handle types, nb::handle radii,
                             nb::handle query_types, nb::handle query_radii) {
  points_.set_types(types, "types", cutoff);
  points_.set_radii(radii, "radii", cutoff);
  if (queries_) {
    queries_->set_types(query_types, "query_types", cutoff);
    queries_->set_radii(query_radii, "query_radii", cutoff);
  } else if (!query_types.is_none() || !query_radii.is_none()) {
    throw InputError("query_types or query_radii are given, but no queries");
  }
}

}  // namespace nearcell::python
