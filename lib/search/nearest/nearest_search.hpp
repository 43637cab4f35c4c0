// The pipeline of a nearest search: cut the queries into blocks, search each, and hand its rows to
// a sink.
#pragma once

#include "search/nearest/reranking.hpp"
#include "search/search_context.hpp"

namespace nearcell {

/// Runs `sink` from begin to finish, or throws LimitError before it begins. `tasks` is scratch.
void search_nearest(const SearchContext& context, const NearestRules& rules, NearestSink& sink,
                    Buffer<const Node*>& tasks, Team& team);

}  // namespace nearcell
