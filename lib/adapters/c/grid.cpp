// The C entry points of the Morton order.
#include "adapters/c/handles.hpp"
#include "adapters/c/inputs.hpp"
#include "base/message.hpp"

using namespace nearcell;
using namespace nearcell::c;

namespace {

void sort_points(Grid& grid, const nearcell_points* points, const nearcell_space* space) {
  const Points set = to_coordinates(points);
  if (points->ghosts > 0)
    throw InputError("a grid would sort ghosts among the owned points; give it only the owned");
  const Space given = to_space(space, set);
  try {
    grid.rebuild(set, {.cell = given.cell, .periodic = given.periodic});
  } catch (const InputError& error) {
    if (points->numbered_from == 0 || !error.location.index) throw;
    throw InputError(message(error.what(), " (a grid counts points from 0)"));
  }
}

}  // namespace

nearcell_status nearcell_grid_create(const nearcell_settings* settings, nearcell_grid** grid) {
  return create(grid, "grid", [&] { return Grid(to_settings(settings)); });
}

void nearcell_grid_destroy(nearcell_grid* grid) { delete grid; }

nearcell_status nearcell_grid_rebuild(nearcell_grid* grid, const nearcell_points* points,
                                      const nearcell_space* space) {
  return guarded([&] {
    Grid& sorted = required(grid, "grid").grid;
    try {
      sort_points(sorted, points, space);
    } catch (...) {
      sorted.rebuild(Points());
      throw;
    }
  });
}

nearcell_status nearcell_grid_order(const nearcell_grid* grid, const int32_t** order,
                                    size_t* size) {
  return guarded([&] {
    const std::span indices = required(grid, "grid").grid.order();
    required(order, "order") = data_or_null(indices);
    required(size, "size") = indices.size();
  });
}

nearcell_status nearcell_grid_reorder(nearcell_grid* grid, void* values, size_t size,
                                      size_t bytes_per_point) {
  return guarded([&] {
    Grid& sorted = required(grid, "grid").grid;
    // As bytes, an array of the wrong length could pass for one of another width.
    if (size != sorted.size()) {
      throw InputError(message("an array to reorder has values for ", size,
                               " points, but the grid has ", sorted.size()));
    }
    sorted.reorder(
        required_array(static_cast<std::byte*>(values), size * bytes_per_point, "values"));
  });
}
