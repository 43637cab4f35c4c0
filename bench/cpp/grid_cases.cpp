// A Grid that is held: single queries in a loop, and the three lists of an SPH step.
#include <algorithm>
#include <cmath>

#include "cases.hpp"
#include "nanoflann_peer.hpp"
#include "nearcell/nearcell.hpp"

namespace nearcell::bench {

namespace {

constexpr std::size_t kMaxQueries = 100'000;

/// Both sides query the first points in the caller's order, in open space, on an index built
/// beforehand.
void time_single_queries(State& state, const Recipe& recipe, const Plan& plan, bool of_peer) {
  const auto set = recipe.generate(plan);
  const auto queries = std::span(set.points).first(std::min(set.points.size(), kMaxQueries));
  NanoflannPeer peer(set.points, {.k = recipe.k});
  GridOptions options{.k = recipe.k + 1};
  if (recipe.k == 0) options.radius = set.radius;
  const Grid grid(set.points, options);
  GridQuery query(grid);
  const auto ours = [&](const auto& p) {
    return recipe.k > 0 ? query.nearest(p, recipe.k + 1) : query.within(p, set.radius);
  };
  const auto theirs = [&](const auto& p) { return peer.query(p, set.radius); };

  for (const auto& point : queries.first(std::min<std::size_t>(queries.size(), 2000))) {
    require(std::ranges::is_permutation(ours(point), theirs(point), {}, &Neighbor::index),
            recipe.name, "single queries equal nanoflann's");
  }
  time_best(state, queries.size(), plan, [&] {
    for (const auto& point : queries)
      benchmark::DoNotOptimize(of_peer ? theirs(point).size() : ours(point).size());
    return 0.0;
  });
}

/// A block of fluid in a closed tank, whose walls are about five particles thick.
struct Tank {
  explicit Tank(const Plan& plan) {
    const auto set = Recipe{"", "sph", 1.331e6}.generate(plan);
    const double side = std::cbrt(static_cast<double>(set.points.size()));
    const double wall = 0.042 * side;
    for (const auto& p : set.points) {
      const bool inside =
          std::ranges::min(p) > wall - 0.5 && std::ranges::max(p) < side - 0.5 - wall;
      (inside ? fluid : walls).push_back(p);
    }
  }

  std::vector<std::array<double, 3>> fluid;
  std::vector<std::array<double, 3>> walls;
};

/// Reports the time for each entry.
void time_sph_step(State& state, const Plan& plan, bool with_grid, bool with_walls) {
  constexpr double kRadius = 2;
  const Tank tank(plan);
  const Settings one_thread{.threads = 1};
  const Grid walls(tank.walls, {.radius = kRadius});
  Grid grid(one_thread);
  Searcher searcher(one_thread);
  std::array<NeighborList, 3> lists;
  const auto step = [&] {
    const double build = seconds_of([&] {
      if (with_grid) grid.rebuild(tank.fluid, {.radius = kRadius});
    });
    const Points fluid = with_grid ? Points(grid) : Points(tank.fluid);
    searcher.within(fluid, kRadius, {}, lists[0]);
    if (with_walls) {
      searcher.within(walls, kRadius, {.queries = fluid}, lists[1]);
      searcher.within(fluid, kRadius, {.queries = walls}, lists[2]);
    }
    return build;
  };
  step();
  require(lists[1].entries() == lists[2].entries(), "tank",
          "the two lists between fluid and wall are equally long");
  time_best(state, lists[0].entries() + lists[1].entries() + lists[2].entries(), plan, step);
  state.counters["fluid"] = static_cast<double>(tank.fluid.size());
  state.counters["walls"] = static_cast<double>(tank.walls.size());
}

}  // namespace

void register_grid_cases(const Plan& plan) {
  const auto add_single = [&](const Recipe& recipe) {
    add_case(recipe.name, "single-nanoflann",
             [=](State& state) { time_single_queries(state, recipe, plan, true); });
    add_case(recipe.name, recipe.k > 0 ? "single-nearest" : "single-within",
             [=](State& state) { time_single_queries(state, recipe, plan, false); });
  };
  std::ranges::for_each(kRadiusSets, add_single);
  std::ranges::for_each(kNearestSets, add_single);
  for (const bool with_grid : {true, false}) {
    const char* name = with_grid ? "tank-fluid-as-grid" : "tank-fluid-as-points";
    add_case(name, "fluid-list",
             [=](State& state) { time_sph_step(state, plan, with_grid, false); });
    add_case(name, "three-lists",
             [=](State& state) { time_sph_step(state, plan, with_grid, true); });
  }
}

}  // namespace nearcell::bench
