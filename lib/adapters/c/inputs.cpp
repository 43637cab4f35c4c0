#include "adapters/c/inputs.hpp"

#include <cstdint>
#include <limits>
#include <span>

#include "adapters/c/handles.hpp"
#include "base/message.hpp"

namespace nearcell::c {

namespace {

template <class T>
bool any_axis(const T* const (&axes)[3]) {
  return axes[0] != nullptr || axes[1] != nullptr || axes[2] != nullptr;
}

/// The coordinates in one precision, which are either at `first` or in `axes`.
template <class T>
Points coordinates(const nearcell_points& in, const T* first, const T* const (&axes)[3],
                   const char* name) {
  constexpr auto kBytes = static_cast<std::ptrdiff_t>(sizeof(T));
  const std::size_t dimension = in.dimension == 0 ? 3 : in.dimension;
  if (dimension != 2 && dimension != 3)
    throw InputError(message("'", name, "' has dimension ", dimension, ", and not 2 or 3"));

  if (any_axis(axes)) {
    if (in.axis_stride != 0)
      throw InputError(message("'", name, "' has one array an axis, so it takes no axis_stride"));
    if (axes[0] == nullptr || axes[1] == nullptr || (axes[2] != nullptr) != (dimension == 3))
      throw InputError(message("'", name, "' needs exactly ", dimension, " arrays of axes"));
    const std::ptrdiff_t stride = in.point_stride == 0 ? kBytes : in.point_stride;
    return dimension == 2 ? Points::from_axes(axes[0], axes[1], in.size, stride)
                          : Points::from_axes(axes[0], axes[1], axes[2], in.size, stride);
  }
  if (in.point_stride != 0) {
    return Points::strided(first, in.size, dimension, in.point_stride,
                           in.axis_stride == 0 ? kBytes : in.axis_stride);
  }
  if (in.axis_stride != 0)
    throw InputError(message("'", name, "' has an axis_stride, so it needs a point_stride"));
  return Points::interleaved(first, in.size, dimension);
}

/// An empty set may have null for any array, as malloc(0) may return. It then has every attribute,
/// so that a rank with no points can use the same options as the others.
template <class T>
bool is_given(const T* attribute, std::size_t size) {
  return attribute != nullptr || size == 0;
}

Points with_attributes(Points points, const nearcell_points& in, const char* name) {
  if (is_given(in.types, in.size)) points = points.with_types({in.types, in.size});
  if (is_given(in.radii, in.size)) points = points.with_radii({in.radii, in.size});
  if (is_given(in.ids, in.size)) points = points.with_ids({in.ids, in.size});
  if (in.images != nullptr)
    points = points.with_images({reinterpret_cast<const Shift*>(in.images), in.size});
  if (in.ghosts > in.size)
    throw InputError(message("'", name, "' has ", in.ghosts, " ghosts among ", in.size, " points"));
  if (in.ghosts > 0) points = points.with_owned(in.size - in.ghosts);
  return points.numbered_from(in.numbered_from);
}

std::span<const double> table_of(const nearcell_cutoff& in) {
  if (in.types > std::numeric_limits<std::int32_t>::max())
    throw InputError(message("a table cannot have ", in.types, " types"));
  return {&required(in.table, "cutoff.table"), in.types * in.types};
}

/// Copies the members that a radius search and a Verlet list share.
template <class In>
SearchOptions list_options(const In& in) {
  SearchOptions options;
  options.half = in.half;
  options.half_by_id = in.half_by_id;
  options.inclusive = in.inclusive;
  options.include_self = in.include_self;
  if (in.exclusions != nullptr) options.exclusions = in.exclusions->exclusions;
  options.shifts = in.shifts;
  options.distances = in.distances;
  options.vectors = in.vectors;
  return options;
}

/// Copies the members that a radius search and a nearest search share.
template <class In>
SearchOptions with_space_and_queries(SearchOptions options, const In& in, const Points& points) {
  const Space space = to_space(&in.space, points);
  options.cell = space.cell;
  options.periodic = space.periodic;
  if (in.queries != nullptr) options.queries = to_points(in.queries, "queries");
  return options;
}

}  // namespace

Points to_coordinates(const nearcell_points* points, const char* name) {
  const auto& in = required_struct(points, name);
  const int double_forms = int{in.doubles != nullptr} + int{any_axis(in.double_axes)};
  const int float_forms = int{in.floats != nullptr} + int{any_axis(in.float_axes)};
  const int forms = double_forms + float_forms;
  if (forms > 1 || (forms == 0 && in.size > 0)) {
    throw InputError(message("'", name, "' has ", forms,
                             " of doubles, floats, double_axes and float_axes, and needs 1"));
  }
  return float_forms > 0 ? coordinates(in, in.floats, in.float_axes, name)
                         : coordinates(in, in.doubles, in.double_axes, name);
}

Points to_points(const nearcell_points* points, const char* name) {
  const Points plain = to_coordinates(points, name);
  return with_attributes(plain, *points, name);
}

Cutoff to_cutoff(const nearcell_cutoff* cutoff) {
  const auto& in = required_struct(cutoff, "cutoff");
  // A table with the rule left out would otherwise be a search at radius 0.
  const bool by_type = in.rule == NEARCELL_BY_TYPE || in.rule == NEARCELL_BY_TYPE_SQUARED;
  if (!by_type && (in.table != nullptr || in.types != 0))
    throw InputError(message("'cutoff' has a table, which its rule ", in.rule, " does not use"));
  if (in.rule != NEARCELL_RADIUS && in.radius != 0)
    throw InputError(message("'cutoff' has a radius, which its rule ", in.rule, " does not use"));

  switch (in.rule) {
    case NEARCELL_RADIUS:
      return in.radius;
    case NEARCELL_BY_TYPE:
      return Cutoff::by_type(table_of(in));
    case NEARCELL_BY_TYPE_SQUARED:
      return Cutoff::by_type_squared(table_of(in));
    case NEARCELL_SUM_OF_RADII:
      return Cutoff::sum_of_radii();
    case NEARCELL_MAX_OF_RADII:
      return Cutoff::max_of_radii();
    case NEARCELL_QUERY_RADIUS:
      return Cutoff::query_radius();
    default:
      throw InputError(message("'cutoff' has the unknown rule ", in.rule));
  }
}

Settings to_settings(const nearcell_settings* settings) {
  const auto& in = required_struct(settings, "settings");
  Settings out{
      .threads = in.threads, .memory_limit = in.memory_limit, .entry_limit = in.entry_limit};
  if (in.executor != nullptr) out.executor = in.executor;
  if (in.simd != nullptr) out.simd = in.simd;
  return out;
}

Space to_space(const nearcell_space* space, const Points& points) {
  const auto& in = required_struct(space, "space");
  Space out;
  if (in.cell != nullptr || in.cell_size != 0)
    out.cell = Cell(std::span(&required(in.cell, "space.cell"), in.cell_size));
  if (const bool* flags = in.periodic) {
    out.periodic = points.dimension() == 2 ? Periodic(flags[0], flags[1])
                                           : Periodic(flags[0], flags[1], flags[2]);
  }
  return out;
}

SearchOptions to_options(const nearcell_within_options* options, const Points& points) {
  const auto& in = required_struct(options, "options");
  return with_space_and_queries(list_options(in), in, points);
}

SearchOptions to_options(const nearcell_nearest_options* options, const Points& points) {
  const auto& in = required_struct(options, "options");
  SearchOptions out{.include_self = in.include_self, .shifts = in.shifts, .vectors = in.vectors};
  if (in.max_distance != nullptr) out.max_distance = *in.max_distance;
  return with_space_and_queries(out, in, points);
}

SearchOptions to_options(const nearcell_verlet_options* options) {
  return list_options(required_struct(options, "options"));
}

}  // namespace nearcell::c
