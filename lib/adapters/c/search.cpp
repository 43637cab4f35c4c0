// The C entry points of radius and nearest search.
#include <span>

#include "adapters/c/handles.hpp"
#include "adapters/c/inputs.hpp"

using namespace nearcell;
using namespace nearcell::c;

namespace {

template <class Handle>
nearcell_status search_within(nearcell_searcher* searcher, const nearcell_points* points,
                              const nearcell_cutoff* cutoff, const nearcell_within_options* options,
                              Handle* list) {
  return fill(list, [&](auto& result) {
    const Points set = to_points(points);
    required(searcher, "searcher")
        .searcher.within(set, to_cutoff(cutoff), to_options(options, set), result);
  });
}

}  // namespace

nearcell_status nearcell_exclusions_create(const int64_t* pairs, size_t count,
                                           nearcell_exclusions** exclusions) {
  return create(exclusions, "exclusions", [&] {
    if (count > 0) required(pairs, "pairs");
    return Exclusions(std::span(reinterpret_cast<const Exclusions::Pair*>(pairs), count));
  });
}

void nearcell_exclusions_destroy(nearcell_exclusions* exclusions) { delete exclusions; }

nearcell_status nearcell_searcher_create(const nearcell_settings* settings,
                                         nearcell_searcher** searcher) {
  return create(searcher, "searcher", [&] { return Searcher(to_settings(settings)); });
}

void nearcell_searcher_destroy(nearcell_searcher* searcher) { delete searcher; }

nearcell_status nearcell_within(nearcell_searcher* searcher, const nearcell_points* points,
                                const nearcell_cutoff* cutoff,
                                const nearcell_within_options* options,
                                nearcell_neighbor_list* list) {
  return search_within(searcher, points, cutoff, options, list);
}

nearcell_status nearcell_within_csr(nearcell_searcher* searcher, const nearcell_points* points,
                                    const nearcell_cutoff* cutoff,
                                    const nearcell_within_options* options,
                                    nearcell_csr_list* list) {
  return search_within(searcher, points, cutoff, options, list);
}

nearcell_status nearcell_nearest(nearcell_searcher* searcher, const nearcell_points* points,
                                 int64_t k, const nearcell_nearest_options* options,
                                 nearcell_nearest_list* list) {
  return fill(list, [&](NearestList& result) {
    const Points set = to_points(points);
    required(searcher, "searcher").searcher.nearest(set, k, to_options(options, set), result);
  });
}
