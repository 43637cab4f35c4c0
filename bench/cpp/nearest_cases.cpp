// All-points nearest search, with indices and distances, in open space unless the case says
// otherwise.
#include "cases.hpp"
#include "nanoflann_peer.hpp"
#include "nearcell/nearcell.hpp"

namespace nearcell::bench {

namespace {

void time_nanoflann(State& state, const Recipe& recipe, const Plan& plan, int threads) {
  const auto set = recipe.generate(plan);
  NanoflannPeer peer(set.points, {.threads = threads, .k = recipe.k});
  time_best(state, set.points.size(), plan, [&] {
    const double build = seconds_of([&] { peer.build(); });
    peer.find_nearest();
    return build;
  });
  require(peer.agrees(nearest(set.points, recipe.k)), recipe.name,
          "the distances equal nanoflann's");
}

void time_nearcell(State& state, const Recipe& recipe, const Plan& plan, const Settings& settings,
                   bool periodic) {
  const auto set = recipe.generate(plan);
  NearestOptions options;
  if (periodic) options.cell = set.cell.value_or(Cell{1, 1, 1});
  Searcher searcher(settings);
  NearestList list;
  time_best(state, set.points.size(), plan, [&] {
    searcher.nearest(set.points, recipe.k, options, list);
    return searcher.timings().build;
  });
  require(digest(list) == nearest<NearestSummary>(set.points, recipe.k, options).digest,
          recipe.name, "the list equals that of the default settings");
}

}  // namespace

void register_nearest_cases(const Plan& plan) {
  const auto add_nearcell = [&](const Recipe& recipe, const char* name, const Settings& settings,
                                bool periodic = false) {
    add_case(recipe.name, name,
             [=](State& state) { time_nearcell(state, recipe, plan, settings, periodic); });
  };
  const auto add_nanoflann = [&](const Recipe& recipe, const char* name, int threads) {
    add_case(recipe.name, name,
             [=](State& state) { time_nanoflann(state, recipe, plan, threads); });
  };
  for (const Recipe& recipe : kNearestSets) {
    add_nanoflann(recipe, "nanoflann", 1);
    add_nearcell(recipe, "nearest", {.threads = 1});
    const std::string_view kind = recipe.kind;
    if (kind == "uniform" || kind == "liquid")
      add_nearcell(recipe, "periodic", {.threads = 1}, true);
    if (simd_names().front() == "avx512")
      add_nearcell(recipe, "avx2", {.threads = 1, .simd = "avx2"});
    add_nearcell(recipe, "nearest-2t", {.threads = 2});
    add_nanoflann(recipe, "nanoflann-2t", 2);
  }
}

}  // namespace nearcell::bench
