// The rules of particle codes, each beside the plain search that finds as many entries, and the
// check of a Verlet list.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "cases.hpp"
#include "nearcell/nearcell.hpp"

namespace nearcell::bench {

namespace {

constexpr Recipe kLiquid = {"liquid", "liquid", 5e5};
const Settings kOneThread = {.threads = 1};

/// A liquid with everything that a rule may ask of it.
struct Particles : workloads::Workload {
  explicit Particles(const Plan& plan) : Workload(kLiquid.generate(plan)), random(plan.seed) {}

  /// Each of these changes the search, and returns its points.
  using Rule = Points (*)(Particles&);

  Points with_types(std::size_t count) {
    std::vector<double> sizes(count);
    for (double& size : sizes) size = between(0.9, 1.1) * radius / 2;
    std::vector<double> table(count * count);
    for (std::size_t k = 0; k < table.size(); ++k) table[k] = sizes[k / count] + sizes[k % count];
    cutoff = Cutoff::by_type(table);
    types.resize(points.size());
    for (std::int32_t& type : types) type = static_cast<std::int32_t>(random() % count);
    return Points(points).with_types(types);
  }

  template <class Draw>
  Points with_radii(const Cutoff& rule, const Draw& draw) {
    cutoff = rule;
    radii.resize(points.size());
    std::ranges::generate(radii, draw);
    return Points(points).with_radii(radii);
  }

  Points with_similar_radii(const Cutoff& rule, double share) {
    return with_radii(rule, [&] { return between(0.85, 1.15) * share * radius; });
  }

  /// A chain through all points, without the bonds and the angles.
  Points with_exclusions(bool by_id) {
    const std::int64_t first = by_id ? 1000 : 0;
    std::vector<Exclusions::Pair> pairs;
    for (std::int64_t i = first; i + 2 < first + std::ssize(points); ++i)
      pairs.insert(pairs.end(), {{i, i + 1}, {i, i + 2}});
    options.exclusions = Exclusions(pairs);
    return by_id ? with_ids(first) : Points(points);
  }

  /// The middle of the box is owned, and the rest are ghosts.
  Points with_ghosts() {
    const double side = cell->vectors()[0][0];
    const auto ghosts = std::stable_partition(points.begin(), points.end(), [&](const auto& p) {
      return std::ranges::min(p) > radius && std::ranges::max(p) < side - radius;
    });
    options = {.half_by_id = true};
    return with_ids(1).with_owned(static_cast<std::size_t>(ghosts - points.begin()));
  }

  Points with_ids(std::int64_t first) {
    ids.resize(points.size());
    std::ranges::iota(ids, first);
    return Points(points).with_ids(ids);
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  std::mt19937_64 random;
  Cutoff cutoff = radius;
  WithinOptions options{.cell = cell};
  std::vector<std::int32_t> types;
  std::vector<double> radii;
  std::vector<std::int64_t> ids;
};

const std::array<std::pair<const char*, Particles::Rule>, 13> kRules = {{
    {"2-types", [](Particles& p) { return p.with_types(2); }},
    {"12-types", [](Particles& p) { return p.with_types(12); }},
    {"sum", [](Particles& p) { return p.with_similar_radii(Cutoff::sum_of_radii(), 0.5); }},
    {"max", [](Particles& p) { return p.with_similar_radii(Cutoff::max_of_radii(), 1); }},
    {"own", [](Particles& p) { return p.with_similar_radii(Cutoff::query_radius(), 1); }},
    {"contacts", [](Particles& p) { return p.with_similar_radii(Cutoff::sum_of_radii(), 0.22); }},
    {"exclusions", [](Particles& p) { return p.with_exclusions(false); }},
    {"exclusions-by-id", [](Particles& p) { return p.with_exclusions(true); }},
    {"ghosts-by-id", [](Particles& p) { return p.with_ghosts(); }},
    {"log-uniform",
     [](Particles& p) {
       return p.with_radii(Cutoff::sum_of_radii(),
                           [&] { return 3 * std::pow(100, -p.between(0, 1)); });
     }},
    {"1%-large",
     [](Particles& p) {
       return p.with_radii(Cutoff::sum_of_radii(),
                           [&] { return p.between(0, 1) < 0.01 ? 6 : 0.06; });
     }},
    {"ten-huge",
     [](Particles& p) {
       p.with_radii(Cutoff::sum_of_radii(), [] { return 0.3; });
       for (int k = 0; k < 10; ++k) p.radii[p.random() % p.radii.size()] = 30;
       return Points(p.points).with_radii(p.radii);
     }},
    {"equal-volumes",  // Each doubling of the radius has the same volume.
     [](Particles& p) {
       p.with_radii(Cutoff::sum_of_radii(),
                    [&] { return std::min(0.35 / std::cbrt(p.between(0, 1)), 35.0); });
       p.radii[0] = 35;
       return Points(p.points).with_radii(p.radii);
     }},
}};

/// The radius at which the plain search has about this many entries.
double radius_for(const Points& points, const WithinOptions& options, std::uint64_t entries) {
  double low = 0;
  double high = 8;
  for (int halving = 0; halving < 9; ++halving) {
    const double middle = (low + high) / 2;
    (within<NeighborCounts>(points, middle, options).entries() < entries ? low : high) = middle;
  }
  return high;
}

/// Reports the time for each entry.
void time_rule(State& state, Particles::Rule rule, bool plain, const Plan& plan) {
  Particles set(plan);
  Points points = rule(set);
  if (plain) {
    const std::uint64_t entries = within<NeighborCounts>(points, set.cutoff, set.options).entries();
    points = set.points;
    set.options = {.cell = set.options.cell, .half = set.options.half_by_id};
    set.cutoff = radius_for(points, set.options, entries);
  }
  Searcher searcher(kOneThread);
  NeighborList list;
  searcher.within(points, set.cutoff, set.options, list);
  require(
      digest(list) == within<Summary>(points, set.cutoff, set.options, {.simd = "portable"}).digest,
      "rules", "the list is the same on another instruction set");
  time_best(state, list.entries(), plan, [&] {
    searcher.within(points, set.cutoff, set.options, list);
    return searcher.timings().build;
  });
  state.counters["entries"] =
      static_cast<double>(list.entries()) / static_cast<double>(list.size());
}

enum class VerletStep { kRebuild, kCheck, kExact, kFresh, kDistances, kFreshDistances };

/// Between steps, a tenth of the points jump across the cell.
void time_verlet(State& state, const Recipe& recipe, VerletStep step, const Plan& plan) {
  constexpr double kSkin = 0.3;
  const auto set = recipe.generate(plan);
  auto wrapped = set.points;
  for (std::size_t i = 0; i < wrapped.size(); i += 10) wrapped[i][0] += set.cell->vectors()[0][0];
  const Space space{.cell = set.cell};
  const bool measures = step == VerletStep::kDistances || step == VerletStep::kFreshDistances;
  const SearchOptions options = {
      .cell = set.cell, .half = true, .shifts = true, .distances = measures};
  VerletList verlet(set.radius - kSkin, kSkin, options, kOneThread);
  Searcher searcher(kOneThread);
  NeighborList exact;
  verlet.rebuild(set.points, space);
  time_best(state, set.points.size(), plan, [&] {
    if (step == VerletStep::kRebuild) verlet.rebuild(set.points, space);
    if (step == VerletStep::kCheck || step == VerletStep::kDistances) verlet.update(wrapped, space);
    if (step == VerletStep::kExact) verlet.update_exact(set.points, space, exact);
    if (step == VerletStep::kFresh) searcher.within(set.points, set.radius - kSkin, options, exact);
    if (step == VerletStep::kFreshDistances) searcher.within(wrapped, set.radius, options, exact);
    return 0.0;
  });
  require(step == VerletStep::kRebuild || verlet.rebuilds() == 1, recipe.name,
          "wrapping forces no rebuild");
}

}  // namespace

void register_rule_cases(const Plan& plan) {
  for (const auto& [name, rule] : kRules) {
    for (const bool plain : {false, true}) {
      add_case(name, plain ? "without-rule" : "with-rule",
               [=, rule = rule](State& state) { time_rule(state, rule, plain, plan); });
    }
  }
  for (const Recipe& recipe : std::span(kRadiusSets).first(3)) {
    for (const auto& [name, step] : {std::pair{"verlet-rebuild", VerletStep::kRebuild},
                                     {"verlet-check", VerletStep::kCheck},
                                     {"verlet-distances", VerletStep::kDistances},
                                     {"verlet-fresh-distances", VerletStep::kFreshDistances},
                                     {"verlet-exact", VerletStep::kExact},
                                     {"verlet-fresh", VerletStep::kFresh}}) {
      add_case(recipe.name, name,
               [=, step = step](State& state) { time_verlet(state, recipe, step, plan); });
    }
  }
}

}  // namespace nearcell::bench
