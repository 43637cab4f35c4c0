// All-points nearest search, with indices and distances, in open space unless the case says
// otherwise.
#include <algorithm>
#include <cmath>

#include "cases.hpp"
#include "nanoflann_peer.hpp"
#include "nearcell/nearcell.hpp"

namespace nearcell::bench {

namespace {

constexpr std::array<Recipe, 5> kOtherKs = {{{"uniform-1m-k1", "uniform", 1e6, 1},
                                             {"uniform-1m-k4", "uniform", 1e6, 4},
                                             {"uniform-200k-k64", "uniform", 2e5, 64},
                                             {"uniform-100k-k200", "uniform", 1e5, 200},
                                             {"square-1m-k16", "uniform", 1e6, 16, 2}}};

Points view(const workloads::Workload& set, const Recipe& recipe) {
  return Points::strided(set.points[0].data(), set.points.size(), recipe.dimension,
                         sizeof set.points[0]);
}

void time_nanoflann(State& state, const Recipe& recipe, const Plan& plan, int threads) {
  const auto set = recipe.generate(plan);
  NanoflannPeer peer(set.points,
                     {.threads = threads, .k = recipe.k, .dimension = recipe.dimension});
  time_best(state, set.points.size(), plan, [&] {
    const double build = seconds_of([&] { peer.build(); });
    peer.find_nearest();
    return build;
  });
  // By distance, since the peer breaks ties its own way.
  const auto list = nearest(view(set, recipe), recipe.k);
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto root = [](double squared) { return std::sqrt(squared); };
    require(
        std::ranges::equal(list.distances(i), peer.squared_distances(i).subspan(1), {}, {}, root),
        recipe.name, "the distances equal nanoflann's");
  }
}

void time_nearcell(State& state, const Recipe& recipe, const Plan& plan, const Settings& settings,
                   bool periodic) {
  const auto set = recipe.generate(plan);
  NearestOptions options;
  if (periodic) options.cell = set.cell.value_or(Cell{1, 1, 1});
  Searcher searcher(settings);
  NearestList list;
  time_best(state, set.points.size(), plan, [&] {
    searcher.nearest(view(set, recipe), recipe.k, options, list);
    return searcher.timings().build;
  });
  require(digest(list) == nearest<NearestSummary>(view(set, recipe), recipe.k, options).digest,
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
  for (const Recipe& recipe : kOtherKs) {
    add_nanoflann(recipe, "nanoflann", 1);
    add_nearcell(recipe, "other-k", {.threads = 1});
  }
}

}  // namespace nearcell::bench
