// What the ranks must agree on before they search together.
#pragma once

#include <bit>
#include <initializer_list>
#include <optional>

#include "api/engine.hpp"
#include "distributed/group.hpp"

namespace nearcell::mpi {

/// Collective. Throws InputError unless every rank gives the same request.
void check_same_request(const Group& group, const SearchOptions& options, double cutoff_or_k);

/// Collective. Throws InputError unless the points of all ranks have ids, and the same dimension
/// and attributes. A rank without points may have passed any, so it gets
/// an empty set with the dimension and attributes of the others. Any other gets `points` back.
Points checked_points(const Group& group, const Points& points, const SetName& name);

/// Collective. Checks a whole search. Returns the points, and replaces the options' queries, as
/// checked_points does.
Points checked_input(const Group& group, const Points& points, double cutoff_or_k,
                     SearchOptions& options);

}  // namespace nearcell::mpi
