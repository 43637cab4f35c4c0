#pragma once

#include "results/sink.hpp"
#include "search/single/point_search.hpp"

namespace nearcell {

/// Runs `sink` from begin to finish, with a row for each box.
void search_boxes(const GridView& grid, std::size_t dimension, const Points& low,
                  const Points& high, Sink& sink, Team& team);

}  // namespace nearcell
