// All-points radius search, periodic where the set has a cell.
#include <algorithm>
#include <functional>
#include <string>

#include "cases.hpp"
#include "nanoflann_peer.hpp"
#include "nearcell/nearcell.hpp"
#include "probes.hpp"
#include "support/allocations.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::bench {

namespace {

constexpr int kManyThreads = 128;
const WithinOptions kAllOutputs = {.shifts = true, .distances = true, .vectors = true};

constexpr std::array<Recipe, 2> kCrystals = {
    {{"crystal-16", "crystal", 16}, {"crystal-250", "crystal", 250}}};

/// A point set, and the digests of a list of it that has been checked against the peer.
struct Subject : workloads::Workload {
  std::string name;
  std::uint64_t digest = 0;
  std::uint64_t digest_with_shifts = 0;

  [[nodiscard]] WithinOptions options(WithinOptions outputs = {}) const {
    outputs.cell = cell;
    return outputs;
  }

  [[nodiscard]] double ns_per_point(double seconds) const {
    return seconds * 1e9 / static_cast<double>(points.size());
  }
};

/// The cases of a workload run together, so only the last set is kept.
const Subject& subject_of(const Recipe& recipe, const Plan& plan) {
  static Subject last;
  if (last.name == recipe.name) return last;
  last = {recipe.generate(plan), recipe.name};
  const auto list = within(last.points, last.radius, {.cell = last.cell, .shifts = true});
  NanoflannPeer peer(last.points, {.threads = Searcher().threads()});
  peer.find_within(last.radius);
  require(peer.agrees(list), last.name, "the rows equal nanoflann's");
  last.digest_with_shifts = digest(list);
  last.digest = digest(within(last.points, last.radius, last.options()));
  return last;
}

using Case = std::function<void(State&, const Subject&, const Plan&)>;

template <class List>
Case nearcell_case(const Settings& settings, const WithinOptions& outputs = {}) {
  return [=](State& state, const Subject& subject, const Plan& plan) {
    Searcher searcher(settings);
    List list;
    const WithinOptions options = subject.options(outputs);
    const auto run = [&] {
      searcher.within(subject.points, subject.radius, options, list);
      return searcher.timings().build;
    };
    run();
    require(digest(list) == (outputs.shifts ? subject.digest_with_shifts : subject.digest),
            subject.name, "the list equals the one that was checked");
    time_best(state, subject.points.size(), plan, run);
    const std::int64_t before = test::allocation_count();
    run();
    const std::int64_t allocations = test::allocation_count() - before;
    state.counters["allocations"] = static_cast<double>(allocations);
  };
}

Case nanoflann_case(int threads) {
  return [=](State& state, const Subject& subject, const Plan& plan) {
    NanoflannPeer peer(subject.points, {.threads = threads});
    time_best(state, subject.points.size(), plan, [&] {
      const double build = seconds_of([&] { peer.build(); });
      peer.find_within(subject.radius);
      return build;
    });
  };
}

void one_call_case(State& state, const Subject& subject, const Plan& plan) {
  time_best(state, subject.points.size(), plan, [&] {
    benchmark::DoNotOptimize(
        within<CsrList>(subject.points, subject.radius, subject.options(kAllOutputs)).entries());
    return 0.0;
  });
}

void task_case(State& state, const Subject& subject, const Plan& plan) {
  TaskTimer timer(kManyThreads);
  Searcher searcher({.executor = &timer});
  NeighborList list;
  time_best(state, subject.points.size(), plan, [&] {
    timer.time([&] { searcher.within(subject.points, subject.radius, subject.options(), list); });
    return searcher.timings().build;
  });
  state.counters["work"] = subject.ns_per_point(timer.total_work());
  state.counters["chain"] = subject.ns_per_point(timer.longest_chain());
}

void memory_case(State& state, const Subject& subject, const Plan&) {
  for ([[maybe_unused]] const auto once : state) {
    const PeakMemory peak;
    const auto start = Clock::now();
    const auto list = within(subject.points, subject.radius, subject.options());
    const double seconds = seconds_since(start);
    state.SetIterationTime(seconds);
    const auto points = static_cast<double>(list.size());
    state.counters["ns_per_point"] = subject.ns_per_point(seconds);
    state.counters["peak_bytes"] = peak.bytes() / points;
    state.counters["budget_bytes"] = 1.15 * 4 * static_cast<double>(list.entries()) / points + 120;
  }
}

}  // namespace

void register_radius_cases(const Plan& plan) {
  const auto add = [&](const Recipe& recipe, const std::string& name, const Case& run) {
    add_case(recipe.name, name, [=](State& state) { run(state, subject_of(recipe, plan), plan); });
  };
  const bool has_avx512 = simd_names().front() == "avx512";
  for (const Recipe& recipe : kRadiusSets) {
    add(recipe, "nanoflann", nanoflann_case(1));
    add(recipe, "csr", nearcell_case<CsrList>({.threads = 1}));
    if (has_avx512)
      add(recipe, "avx2", nearcell_case<NeighborList>({.threads = 1, .simd = "avx2"}));
    add(recipe, "vectors", nearcell_case<NeighborList>({.threads = 1}, {.vectors = true}));
    add(recipe, "distances-float",
        nearcell_case<NeighborList>({.threads = 1}, {.distances = true, .float32 = true}));
    add(recipe, "distances", nearcell_case<NeighborList>({.threads = 1}, {.distances = true}));
    add(recipe, "rows", nearcell_case<NeighborList>({.threads = 1}));
    add(recipe, "rows-2t", nearcell_case<NeighborList>({.threads = 2}));
    add(recipe, "nanoflann-2t", nanoflann_case(2));
    add(recipe, "tasks", task_case);
    add(recipe, "first-call", memory_case);
  }
  for (const Recipe& recipe : kCrystals) {
    add(recipe, "rows-outputs", nearcell_case<NeighborList>({}, kAllOutputs));
    add(recipe, "csr-outputs", nearcell_case<CsrList>({}, kAllOutputs));
    add(recipe, "one-call", one_call_case);
  }
}

}  // namespace nearcell::bench
