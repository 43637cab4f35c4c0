// Seeded random searches, compared bit for bit with brute force.
#include <gtest/gtest.h>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_rules.hpp"

namespace nearcell::test {
namespace {

/// Searchers and results that are reused from one problem to the next.
class Machines {
 public:
  void add(const std::string& name, const Settings& settings) {
    machines_.push_back({name, Searcher(settings), {}});
  }

  void check(std::uint64_t seed, std::size_t size, bool with_rules = false) {
    SCOPED_TRACE("random_problem(" + std::to_string(seed) + ", " + std::to_string(size) + ")");
    Problem problem = random_problem(seed, size);
    if (with_rules) problem = with_random_rules(problem, seed);
    const Rows expected = brute_force(problem);
    for (auto& [name, searcher, results] : machines_) {
      SCOPED_TRACE(name);
      expect_all_forms(searcher, results, problem, expected);
      EXPECT_EQ(results.summary.distance_sum, machines_.front().results.summary.distance_sum);
    }
  }

 private:
  struct Machine {
    std::string name;
    Searcher searcher;
    Results results;
  };
  std::vector<Machine> machines_;
};

Machines on_every_target() {
  Machines machines;
  for (const std::string_view simd : simd_names()) {
    machines.add(std::string(simd), {.simd = std::string(simd)});
  }
  return machines;
}

class Property : public ::testing::TestWithParam<int> {};

TEST_P(Property, SmallSetsOnEveryTarget) {
  Machines machines = on_every_target();
  for (std::size_t k = 0; k < 3 * 131 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + k, k % 131);
  }
}

TEST_P(Property, SetsOfSeveralLeavesOnEveryTarget) {
  Machines machines = on_every_target();
  for (std::size_t k = 0; k < 40 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + 1000 + k, 370 + k * k);
  }
}

TEST_P(Property, EveryTargetExecutorAndThreadCount) {
  const EveryMachine every;
  Machines machines;
  for (const auto& [name, settings] : every.settings) machines.add(name, settings);
  for (std::size_t k = 0; k < 6 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + 2000 + k, 2100 + 300 * k);
  }
}

TEST_P(Property, RulesOnEveryTarget) {
  Machines machines = on_every_target();
  for (std::size_t k = 0; k < 420 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + 4000 + k, k < 400 ? k % 150 : 30 * k - 11'600, true);
  }
}

TEST_P(Property, RulesOnEveryExecutorAndThreadCount) {
  const EveryMachine every;
  Machines machines;
  for (const auto& [name, settings] : every.settings) machines.add(name, settings);
  for (std::size_t k = 0; k < 6 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + 5000 + k, 2100 + 100 * k, true);
  }
}

TEST_P(Property, NearestOfOwnedPointsAndRowRanges) {
  for (std::uint64_t seed = first_seed(GetParam()), k = 0; k < 100 && !HasFailure(); ++k) {
    const Problem problem = with_random_rules(random_problem(seed + k, 2 * k), seed + k);
    const double most = 2 * problem.radius;
    const auto list = nearest(points_of(problem), 4, nearest_options_of(problem, most));
    EXPECT_TRUE(same_rows(to_rows(list), brute_force_nearest(problem, 4, most))) << seed + k;
    EXPECT_EQ(
        digest(list),
        nearest<NearestSummary>(points_of(problem), 4, nearest_options_of(problem, most)).digest);
  }
}

// Too large for a full brute force, so a sample of rows is checked.
TEST_P(Property, SetsOfManyTiles) {
  for (std::uint64_t k = 0; k < 8; ++k) {
    const std::uint64_t seed = first_seed(GetParam()) + 3000 + k;
    SCOPED_TRACE(seed);
    Problem problem = random_problem(seed, 25'000);
    problem.half = false;
    problem.include_self = true;
    const auto list = solve<NeighborList>(problem);
    EXPECT_EQ(digest(list), digest(solve<CsrList>(problem, false, {.threads = 1})));

    const std::vector<Point> queries = problem.queries.value_or(problem.points);
    for (std::size_t i = 0; i < queries.size(); i += 197) {
      problem.queries = {queries[i]};
      ASSERT_TRUE(std::ranges::equal(list[i], brute_force(problem)[0], {}, {}, &Entry::index)) << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Batch, Property, ::testing::Range(0, 4));

}  // namespace
}  // namespace nearcell::test
