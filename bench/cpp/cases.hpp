// The benchmarks, each named workload/case, and what they share.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "probes.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::bench {

using benchmark::State;

struct Plan {
  std::uint64_t seed = 2;
  double scale = 1;      ///< Multiplies the sizes of the large sets.
  double seconds = 1.5;  ///< Each timing repeats for about this long, and keeps the best.
};

void register_radius_cases(const Plan& plan);
void register_nearest_cases(const Plan& plan);
void register_grid_cases(const Plan& plan);
void register_rule_cases(const Plan& plan);

struct Recipe {
  const char* name;
  const char* kind;
  double size;
  int k = 0;  ///< 0 for a radius search.

  /// Sets of under 100,000 points keep their size, unless the scale is tiny.
  [[nodiscard]] workloads::Workload generate(const Plan& plan) const;
};

inline constexpr std::array<Recipe, 6> kRadiusSets = {{{"liquid-32k", "liquid", 32e3},
                                                       {"liquid-1m", "liquid", 1e6},
                                                       {"shuffled-1m", "shuffled", 1e6},
                                                       {"water-100k", "water", 1e5},
                                                       {"sph-1m", "sph", 1e6},
                                                       {"plummer-1m", "plummer", 1e6}}};
inline constexpr std::array<Recipe, 5> kNearestSets = {{{"flock-8k-k21", "flock", 8e3, 21},
                                                        {"uniform-1m-k16", "uniform", 1e6, 16},
                                                        {"plummer-1m-k32", "plummer", 1e6, 32},
                                                        {"surface-1m-k8", "surface", 1e6, 8},
                                                        {"liquid-1m-k12", "liquid", 1e6, 12}}};

void add_case(const std::string& workload, const std::string& name,
              const std::function<void(State&)>& run);

/// Stops the program if an answer is wrong.
void require(bool holds, const std::string& workload, const std::string& claim);

/// Reports, for each of `points`, the best of the repeats of `run`, which returns the time of its
/// build.
template <class Run>
void time_best(State& state, std::size_t points, const Plan& plan, const Run& run) {
  double best = std::numeric_limits<double>::max();
  double build = 0;
  for ([[maybe_unused]] const auto once : state) {
    const auto start = Clock::now();
    for (int done = 0; done < 2 || seconds_since(start) < plan.seconds; ++done) {
      const auto before = Clock::now();
      const double its_build = run();
      if (const double taken = seconds_since(before); taken < best) {
        best = taken;
        build = its_build;
      }
    }
    state.SetIterationTime(best);
  }
  const double per_point = 1e9 / static_cast<double>(points);
  state.counters["ns_per_point"] = best * per_point;
  state.counters["build"] = build * per_point;
  state.counters["search"] = (best - build) * per_point;
}

}  // namespace nearcell::bench
