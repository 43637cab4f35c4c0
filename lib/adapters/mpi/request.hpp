// What the ranks must agree on before they search together.
#pragma once

#include <bit>
#include <initializer_list>
#include <optional>

#include "adapters/mpi/group.hpp"
#include "api/engine.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/search.hpp"

namespace nearcell::mpi {

/// Collective. Throws InputError unless every rank gives the same cell and the same `numbers`.
void check_same_request(const Group& group, const std::optional<Cell>& cell,
                        const std::optional<Periodic>& periodic,
                        std::initializer_list<double> numbers);

/// Collective. Throws InputError unless the points of all ranks have ids, and the same dimension
/// and attributes. Returns them, or on a rank that has none, none that are like the others.
Points checked_points(const Group& group, const Points& points, const char* plural);

/// Returns the points, and changes the options' queries, as checked_points does.
template <class Options>
Points checked_input(const Group& group, const Points& points, Options& options) {
  const Points own = checked_points(group, points, "points");
  if (options.queries) options.queries = checked_points(group, *options.queries, "queries");
  group.agree([&] {
    if (options.rows) throw InputError("a search over ranks gives all rows, and takes no range");
    static_cast<void>(input_of(own, options).checked_rows());
    static_cast<void>(input_of(own, options).lattice());
  });
  return own;
}

/// Some flags as one of the numbers of a request.
inline double bits_of(std::initializer_list<bool> flags) {
  double number = 0;
  for (const bool flag : flags) number = 2 * number + (flag ? 1 : 0);
  return number;
}

}  // namespace nearcell::mpi
