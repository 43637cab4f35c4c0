// What the ranks must agree on before they search together.
#pragma once

#include <bit>
#include <initializer_list>
#include <optional>

#include "adapters/mpi/group.hpp"
#include "nearcell/search.hpp"

namespace nearcell::mpi {

/// Collective. Throws InputError unless every rank gives the same cell and the same `numbers`.
void check_same_request(const Group& group, const std::optional<Cell>& cell,
                        const std::optional<Periodic>& periodic,
                        std::initializer_list<double> numbers);

/// Collective. Throws InputError unless the points of all ranks have ids, and the same dimension
/// and attributes. Returns them, or on a rank that has none, none that are like the others.
Points checked_points(const Group& group, const Points& points, const char* plural);

}  // namespace nearcell::mpi
