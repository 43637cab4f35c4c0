// The C entry points of rows of sites.
#include "adapters/c/handles.hpp"
#include "adapters/c/inputs.hpp"

using namespace nearcell;
using namespace nearcell::c;

namespace {

RowOptions to_row_options(const nearcell_row_options* options) {
  const auto& in = required_struct(options, "row_options");
  return {std::max<std::size_t>(in.pad_to, 1), in.history};
}

/// Makes one of the three calls that take the points of a step.
template <class Call>
auto take_step(Call call, nearcell_verlet_rows* rows, const nearcell_points* points,
               const nearcell_space* space) {
  const Points set = to_points(points);
  return (required(rows, "rows").rows.*call)(set, to_space(space, set));
}

template <class Real>
nearcell_status fold_field(nearcell_verlet_rows* rows, Real* field, size_t sites, size_t width) {
  return guarded([&] {
    required(rows, "rows").rows.fold(required_array(field, sites * width, "field"), width);
  });
}

}  // namespace

nearcell_status nearcell_verlet_rows_create(const nearcell_cutoff* cutoff, double skin,
                                            const nearcell_verlet_options* options,
                                            const nearcell_row_options* row_options,
                                            const nearcell_settings* settings,
                                            nearcell_verlet_rows** rows) {
  return create(rows, "rows", [&] {
    return VerletRows(to_cutoff(cutoff), skin, to_options(options), to_row_options(row_options),
                      to_settings(settings));
  });
}

void nearcell_verlet_rows_destroy(nearcell_verlet_rows* rows) { delete rows; }

nearcell_status nearcell_verlet_rows_update(nearcell_verlet_rows* rows,
                                            const nearcell_points* points,
                                            const nearcell_space* space, bool* rebuilt) {
  return guarded([&] {
    required(rebuilt, "rebuilt") = false;
    *rebuilt = take_step(&VerletRows::update, rows, points, space);
  });
}

nearcell_status nearcell_verlet_rows_needs_rebuild(nearcell_verlet_rows* rows,
                                                   const nearcell_points* points,
                                                   const nearcell_space* space, bool* needed) {
  return guarded([&] {
    required(needed, "needed") = true;  // The safe answer if the check fails.
    *needed = take_step(&VerletRows::needs_rebuild, rows, points, space);
  });
}

nearcell_status nearcell_verlet_rows_rebuild(nearcell_verlet_rows* rows,
                                             const nearcell_points* points,
                                             const nearcell_space* space) {
  return guarded([&] { take_step(&VerletRows::rebuild, rows, points, space); });
}

nearcell_status nearcell_verlet_rows_rebuilds(const nearcell_verlet_rows* rows,
                                              uint64_t* rebuilds) {
  return guarded([&] { required(rebuilds, "rebuilds") = required(rows, "rows").rows.rebuilds(); });
}

nearcell_status nearcell_verlet_rows_view(const nearcell_verlet_rows* rows,
                                          nearcell_sites_view* view) {
  return guarded([&] {
    const VerletRows& from = required(rows, "rows").rows;
    required(view, "view") = {
        .size = from.size(),
        .sites = from.sites(),
        .entries = from.indices().size(),
        .offsets = from.offsets().data(),
        .indices = data_or_null(from.indices()),
        .positions = reinterpret_cast<const double*>(data_or_null(from.positions())),
        .site_points = data_or_null(from.site_points()),
        .previous = data_or_null(from.previous()),
        .reversed = data_or_null(from.reversed()),
        .reserved = {}};
  });
}

nearcell_status nearcell_verlet_rows_extend(nearcell_verlet_rows* rows, void* field, size_t sites,
                                            size_t bytes_per_site) {
  return guarded([&] {
    const std::span bytes =
        required_array(static_cast<std::byte*>(field), sites * bytes_per_site, "field");
    required(rows, "rows").rows.extend(bytes, bytes_per_site);
  });
}

nearcell_status nearcell_verlet_rows_fold_doubles(nearcell_verlet_rows* rows, double* field,
                                                  size_t sites, size_t width) {
  return fold_field(rows, field, sites, width);
}

nearcell_status nearcell_verlet_rows_fold_floats(nearcell_verlet_rows* rows, float* field,
                                                 size_t sites, size_t width) {
  return fold_field(rows, field, sites, width);
}
