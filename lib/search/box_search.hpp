#pragma once

#include "search/allowance.hpp"
#include "search/point_search.hpp"
#include "search/sink.hpp"

namespace nearcell {

/// Runs `sink` from begin to finish, with a row for each box. The scene must have that many rows.
void search_boxes(const Scene& scene, const Target& target, const Points& low, const Points& high,
                  const Limits& limits, Sink& sink, Team& team);

}  // namespace nearcell
