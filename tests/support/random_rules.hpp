#pragma once

#include <cstdint>

#include "support/brute_force.hpp"

namespace nearcell::test {

/// Adds a random combination of cutoff rule, ghosts, ids, exclusions, row range and numbering. No
/// cutoff is larger than the problem's radius.
Problem with_random_rules(Problem problem, std::uint64_t seed);

}  // namespace nearcell::test
