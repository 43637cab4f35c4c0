#include "cases.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <string>

#include "nanoflann_peer.hpp"
#include "nearcell/nearcell.hpp"
#include "probes.hpp"
#include "support/allocations.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::bench {

namespace {

using benchmark::State;

constexpr int kManyThreads = 128;

struct Recipe {
  const char* name;
  const char* kind;
  double size;
  bool scales;
};

constexpr std::array<Recipe, 6> kRadiusSets = {{{"liquid-32k", "liquid", 32e3, false},
                                                {"liquid-1m", "liquid", 1e6, true},
                                                {"shuffled-1m", "shuffled", 1e6, true},
                                                {"water-100k", "water", 1e5, true},
                                                {"sph-1m", "sph", 1e6, true},
                                                {"plummer-1m", "plummer", 1e6, true}}};
constexpr std::array<Recipe, 2> kCrystals = {
    {{"crystal-16", "crystal", 16, false}, {"crystal-250", "crystal", 250, false}}};

/// A point set, and the digests of a list of it that has been checked against the peer.
struct Subject : workloads::Workload {
  std::string name;
  std::uint64_t digest = 0;
  std::uint64_t digest_with_shifts = 0;

  [[nodiscard]] WithinOptions options(bool outputs = false) const {
    return {.cell = cell, .shifts = outputs, .distances = outputs, .vectors = outputs};
  }

  [[nodiscard]] double ns_per_point(double seconds) const {
    return seconds * 1e9 / static_cast<double>(points.size());
  }
};

/// The peer searches open space, which is the entries without a shift.
void check_against_peer(const Subject& subject, const NeighborList& list) {
  NanoflannPeer peer(subject.points, Searcher().threads());
  peer.build();
  peer.search(subject.radius);
  for (std::size_t i = 0; i < list.size(); ++i) {
    std::vector<std::int32_t> unshifted = {static_cast<std::int32_t>(i)};
    for (std::size_t k = 0; k < list[i].size(); ++k) {
      if (list.shifts(i)[k] == Shift{}) unshifted.push_back(list[i][k]);
    }
    std::vector theirs(peer.row(i).begin(), peer.row(i).end());
    std::ranges::sort(unshifted);
    std::ranges::sort(theirs);
    if (unshifted != theirs) {
      throw std::runtime_error(subject.name + ": row " + std::to_string(i) +
                               " differs from nanoflann's");
    }
  }
}

/// The cases of a workload run together, so only the last set is kept.
const Subject& subject_of(const Recipe& recipe, const Plan& plan) {
  static Subject last;
  if (last.name == recipe.name) return last;
  const auto size = static_cast<std::size_t>(recipe.size * (recipe.scales ? plan.scale : 1));
  last = {workloads::generate(recipe.kind, size, plan.seed), recipe.name};
  const auto list = within(last.points, last.radius, {.cell = last.cell, .shifts = true});
  check_against_peer(last, list);
  last.digest_with_shifts = digest(list);
  last.digest = digest(within(last.points, last.radius, last.options()));
  return last;
}

/// Reports the best of the repeats of `run`, which returns the time of its build.
template <class Run>
void time_best(State& state, const Subject& subject, const Plan& plan, const Run& run) {
  double best = std::numeric_limits<double>::max();
  double build = 0;
  for ([[maybe_unused]] const auto once : state) {
    const auto start = Clock::now();
    for (int done = 0; done < 3 || seconds_since(start) < plan.seconds; ++done) {
      const auto before = Clock::now();
      const double its_build = run();
      if (const double taken = seconds_since(before); taken < best) {
        best = taken;
        build = its_build;
      }
    }
    state.SetIterationTime(best);
  }
  state.counters["ns_per_point"] = subject.ns_per_point(best);
  state.counters["build"] = subject.ns_per_point(build);
  state.counters["search"] = subject.ns_per_point(best - build);
}

using Case = std::function<void(State&, const Subject&, const Plan&)>;

template <class List>
Case nearcell_case(const Settings& settings, bool outputs = false) {
  return [=](State& state, const Subject& subject, const Plan& plan) {
    Searcher searcher(settings);
    List list;
    const WithinOptions options = subject.options(outputs);
    const auto run = [&] {
      searcher.within(subject.points, subject.radius, options, list);
      return searcher.timings().build;
    };
    run();
    if (digest(list) != (outputs ? subject.digest_with_shifts : subject.digest)) {
      throw std::runtime_error(subject.name + ": the list differs from the one that was checked");
    }
    time_best(state, subject, plan, run);
    const std::int64_t before = test::allocation_count();
    run();
    const std::int64_t allocations = test::allocation_count() - before;
    state.counters["allocations"] = static_cast<double>(allocations);
  };
}

Case nanoflann_case(int threads) {
  return [=](State& state, const Subject& subject, const Plan& plan) {
    NanoflannPeer peer(subject.points, threads);
    time_best(state, subject, plan, [&] {
      const auto start = Clock::now();
      peer.build();
      const double build = seconds_since(start);
      peer.search(subject.radius);
      return build;
    });
  };
}

void one_call_case(State& state, const Subject& subject, const Plan& plan) {
  time_best(state, subject, plan, [&] {
    benchmark::DoNotOptimize(
        within<CsrList>(subject.points, subject.radius, subject.options(true)).entries());
    return 0.0;
  });
}

void task_case(State& state, const Subject& subject, const Plan& plan) {
  TaskTimer timer(kManyThreads);
  Searcher searcher({.executor = &timer});
  NeighborList list;
  time_best(state, subject, plan, [&] {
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

void register_cases(const Plan& plan) {
  const auto add = [&](const Recipe& recipe, const std::string& name, const Case& run) {
    const auto body = [=](State& state) { run(state, subject_of(recipe, plan), plan); };
    benchmark::RegisterBenchmark((std::string(recipe.name) + "/" + name).c_str(), body)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  };
  const bool has_avx512 = simd_names().front() == "avx512";
  for (const Recipe& recipe : kRadiusSets) {
    add(recipe, "nanoflann", nanoflann_case(1));
    add(recipe, "csr", nearcell_case<CsrList>({.threads = 1}));
    if (has_avx512)
      add(recipe, "avx2", nearcell_case<NeighborList>({.threads = 1, .simd = "avx2"}));
    add(recipe, "rows", nearcell_case<NeighborList>({.threads = 1}));
    add(recipe, "rows-2t", nearcell_case<NeighborList>({.threads = 2}));
    add(recipe, "nanoflann-2t", nanoflann_case(2));
    add(recipe, "tasks", task_case);
    add(recipe, "first-call", memory_case);
  }
  for (const Recipe& recipe : kCrystals) {
    add(recipe, "rows-outputs", nearcell_case<NeighborList>({}, true));
    add(recipe, "csr-outputs", nearcell_case<CsrList>({}, true));
    add(recipe, "one-call", one_call_case);
  }
}

}  // namespace nearcell::bench
