#pragma once

#include <cstddef>
#include <cstdint>

#include "support/brute_force.hpp"

namespace nearcell::test {

/// Extreme draws add the limits of scale, huge skews, offsets and radii, and more kinds of tie.
enum class Draws { kUsual, kExtreme };

/// A search of `size` points, with its geometry, cell, scale and options all drawn from `seed`. The
/// draws favour what goes wrong: ties at the radius, clumps, outliers, skew and unwrapped points.
Problem random_problem(std::uint64_t seed, std::size_t size, Draws draws = Draws::kUsual);

/// Zero in place of a length that is too short to be a cutoff.
inline double valid_length(double length) { return length < 1e-100 ? 0 : length; }

}  // namespace nearcell::test
