#pragma once

#include <cstddef>

#include "geometry/images.hpp"
#include "parallel/team.hpp"
#include "search/scene.hpp"

namespace nearcell {

/// Roughly how many entries the full list has, from at least `samples` of the queries, and a sample
/// of the images and of each leaf, so that it is quick however large the answer. Stops sampling
/// once the estimate is sure to pass `enough`. `images` is scratch.
double estimate_entries(const Scene& scene, std::size_t samples, double enough, ImageTable& images,
                        Team& team);

}  // namespace nearcell
