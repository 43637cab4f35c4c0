// Seeded random searches, compared bit for bit with brute force.
#include <gtest/gtest.h>

#include <list>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

#if NEARCELL_WITH_TBB
#include <oneapi/tbb/global_control.h>
#endif

namespace nearcell::test {
namespace {

/// Searchers and results that are reused from one problem to the next.
class Machines {
 public:
  void add(const std::string& name, const Settings& settings) {
    machines_.push_back({name, Searcher(settings), {}});
  }

  void check(std::uint64_t seed, std::size_t size) {
    SCOPED_TRACE("random_problem(" + std::to_string(seed) + ", " + std::to_string(size) + ")");
    const Problem problem = random_problem(seed, size);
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

/// Set --gtest_random_seed with --gtest_shuffle to try other problems.
std::uint64_t first_seed(int batch) {
  const int run = GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 0;
  return static_cast<std::uint64_t>(run) * 1'000'000 + static_cast<std::uint64_t>(batch) * 10'000;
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
#if NEARCELL_WITH_TBB
  const tbb::global_control allow_seven(tbb::global_control::max_allowed_parallelism, 7);
#endif
  Machines machines;
  std::list<ThreadExecutor> hosts;
  for (const std::string_view target : simd_names()) {
    const std::string simd(target);
    for (const int threads : {1, 2, 7}) {
      const std::string label = " on " + simd + " with " + std::to_string(threads);
      for (const std::string_view name : executor_names()) {
        const Settings settings{.threads = threads, .executor = std::string(name), .simd = simd};
        ASSERT_EQ(Searcher(settings).threads(), name == "serial" ? 1 : threads);
        machines.add(std::string(name) + label, settings);
      }
      machines.add("host" + label, {.executor = &hosts.emplace_back(threads), .simd = simd});
    }
  }
  for (std::size_t k = 0; k < 6 && !HasFailure(); ++k) {
    machines.check(first_seed(GetParam()) + 2000 + k, 2100 + 300 * k);
  }
  EXPECT_GT(hosts.back().loops(), 0);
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
