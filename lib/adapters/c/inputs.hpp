// Turns the C structs into their C++ counterparts. It checks only what those cannot express; the
// values are for the search to check.
#pragma once

#include "nearcell/nearcell.h"
#include "nearcell/search.hpp"
#include "nearcell/verlet.hpp"

namespace nearcell::c {

Points to_points(const nearcell_points* points, const char* name = "points");
/// Without the attributes.
Points to_coordinates(const nearcell_points* points, const char* name = "points");
Cutoff to_cutoff(const nearcell_cutoff* cutoff);
Settings to_settings(const nearcell_settings* settings);

// The points give the number of periodic flags.

Space to_space(const nearcell_space* space, const Points& points);
SearchOptions to_options(const nearcell_within_options* options, const Points& points);
SearchOptions to_options(const nearcell_nearest_options* options, const Points& points);
SearchOptions to_options(const nearcell_verlet_options* options);

}  // namespace nearcell::c
