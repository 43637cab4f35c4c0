#pragma once

#include <cstddef>
#include <cstdint>

#include "support/brute_force.hpp"

namespace nearcell::test {

/// A search of `size` points, with its geometry, cell, scale and options all drawn from `seed`. The
/// draws favour what goes wrong: ties at the radius, clumps, outliers, skew and unwrapped points.
Problem random_problem(std::uint64_t seed, std::size_t size);

}  // namespace nearcell::test
