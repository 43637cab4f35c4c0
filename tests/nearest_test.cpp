// Nearest search for all points and for batches, against brute force.
#include <gtest/gtest.h>

#include <cmath>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_queries.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

Rows checked_nearest(const Problem& problem, std::size_t k,
                     std::optional<double> max_distance = {}) {
  Rows expected = brute_force_nearest(problem, k, max_distance);
  for (const std::string_view simd : simd_names()) {
    SCOPED_TRACE(simd);
    expect_nearest({.simd = std::string(simd)}, problem, k, max_distance, expected);
  }
  return expected;
}

std::vector<std::int32_t> indices_of(const std::vector<Entry>& row) {
  std::vector<std::int32_t> indices(row.size());
  std::ranges::transform(row, indices.begin(), &Entry::index);
  return indices;
}

class NearestProperty : public ::testing::TestWithParam<int> {
 protected:
  static void check(std::uint64_t seed, std::size_t size) {
    SCOPED_TRACE("random_problem(" + std::to_string(seed) + ", " + std::to_string(size) + ")");
    const Problem problem = random_problem(seed, size);
    const std::size_t k = seed % 11 == 0 ? 1 + seed * 7 % 300 : 1 + seed * 5 % 37;
    checked_nearest(problem, k, seed % 4 == 0 ? std::optional(problem.radius) : std::nullopt);
  }
};

TEST_P(NearestProperty, SmallSetsOnEveryTarget) {
  for (std::size_t k = 0; k < 262 && !HasFailure(); ++k) check(first_seed(GetParam()) + k, k % 131);
}

TEST_P(NearestProperty, SetsOfManyLeavesOnEveryTarget) {
  for (std::size_t k = 0; k < 24 && !HasFailure(); ++k)
    check(first_seed(GetParam()) + 1000 + k, 200 + k * k);
}

// Too large for a full brute force, so a sample of rows is checked, and the rest by digest.
TEST_P(NearestProperty, EveryTargetExecutorAndThreadCount) {
  const EveryMachine every;
  for (std::uint64_t round = 0; round < 3; ++round) {
    const std::uint64_t seed = first_seed(GetParam()) + 2000 + round;
    SCOPED_TRACE(seed);
    Problem problem = random_problem(seed, 6000);
    problem.include_self = true;
    const auto k = static_cast<std::int64_t>(1 + seed * 7 % 20);
    const Points points = view(problem.points, problem.dimension);
    const auto list = nearest(points, k, nearest_options_of(problem));
    for (const auto& [name, settings] : every.settings) {
      EXPECT_EQ(digest(nearest(points, k, nearest_options_of(problem), settings)), digest(list))
          << name;
    }
    const Rows rows = to_rows(list);
    const std::vector<Point> queries = problem.queries.value_or(problem.points);
    for (std::size_t i = 0; i < queries.size(); i += 97) {
      problem.queries = {queries[i]};
      ASSERT_TRUE(same_rows({rows[i]}, brute_force_nearest(problem, list.k()))) << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Batch, NearestProperty, ::testing::Range(0, 4));

TEST(NearestHardCase, MassesOfDuplicates) {
  std::vector<Point> points(200'000);
  for (std::size_t i = 0; i < points.size(); i += 2) points[i] = {1, 2, 3};
  for (const std::optional<Cell>& cell :
       {std::optional<Cell>(), std::optional(Cell{2.5, 2.5, 2.5})}) {
    const auto list = nearest(points, 3, {.cell = cell});
    EXPECT_EQ(std::ranges::max(list.distances()), 0);
    EXPECT_TRUE(std::ranges::equal(list[0], std::array{2, 4, 6}));
    EXPECT_TRUE(std::ranges::equal(list[3], std::array{1, 5, 7}));
    EXPECT_TRUE(std::ranges::equal(list[199'999], std::array{1, 3, 5}));
  }
  // The work is what shows that the time is linear.
  const Grid grid(points);
  GridQuery query(grid);
  WorkCounters work;
  query.count_into(&work);
  query.nearest({1, 2, 3}, 3);
  EXPECT_LT(work.tests, 10);
}

TEST(NearestHardCase, SelfIsNotDroppedByRank) {
  const Rows rows = checked_nearest({std::vector<Point>(4, {1, 1, 1})}, 2);
  EXPECT_EQ(indices_of(rows[0]), (std::vector{1, 2}));
  EXPECT_EQ(indices_of(rows[1]), (std::vector{0, 2}));
  EXPECT_EQ(indices_of(rows[3]), (std::vector{0, 1}));
}

TEST(NearestHardCase, TheCapKeepsTheNearest) {
  Problem problem{.queries = {{{0, 0, 0}}}};
  for (int k = 100; k > 0; --k) problem.points.push_back({0.01 * k, 0, 0});
  EXPECT_EQ(indices_of(checked_nearest(problem, 8, 5.0)[0]),
            (std::vector{99, 98, 97, 96, 95, 94, 93, 92}));
  EXPECT_EQ(checked_nearest(problem, 8, 0.04)[0].size(), 3);
  EXPECT_EQ(checked_nearest(problem, 8, 0.0)[0].size(), 0);
}

TEST(NearestHardCase, EveryKOnALatticeFullOfTies) {
  Problem problem{.cell = Matrix{{{5, 0, 0}, {0, 5, 0}, {0, 0, 4}}}};
  for (int site = 0; site < 100; ++site) {
    problem.points.push_back(
        {std::fmod(site, 5), std::fmod(std::floor(site / 5.0), 5), std::floor(site / 25.0)});
  }
  for (std::size_t k = 1; k <= 66; ++k) checked_nearest(problem, k);
}

TEST(NearestHardCase, KFarBeyondN) {
  Problem problem{workloads::generate("uniform", 40, 1).points};
  EXPECT_EQ(count_entries(checked_nearest(problem, 5000)), 40 * 39);
  problem.points.resize(20);
  for (const Matrix& cell : {Matrix{{{1, 0, 0}, {3, 1, 0}, {0, 0, 1}}},
                             Matrix{{{0.01, 0, 0}, {0, 0.02, 0}, {0, 0, 900}}}}) {
    problem.cell = cell;
    for (const std::size_t k : {127, 128, 129, 3799, 3800})
      EXPECT_EQ(count_entries(checked_nearest(problem, k)), 20 * k);
  }
}

// So far from a slab, the formula cannot tell many images apart, and the lowest shifts win.
TEST(NearestHardCase, QueriesFarOutside) {
  Problem problem{workloads::generate("uniform", 30, 1).points};
  problem.queries = {{0.5, 0.5, 1e3}, {7, -3, -1e8}, {0.1, 0.2, 4e8}};
  checked_nearest(problem, 9);
  problem.cell = Matrix{{{1, 0, 0}, {0.5, 1, 0}, {}}};
  problem.periodic = {true, true, false};
  checked_nearest(problem, 9);
}

TEST(NearestHardCase, AFarQueryLooksOnlyAtTheNearFace) {
  const Grid grid(workloads::generate("uniform", 50'000, 1).points);
  GridQuery query(grid);
  WorkCounters work;
  query.count_into(&work);
  query.nearest({0.5, 0.5, 1e8}, 8);
  EXPECT_LT(work.tests, 15'000);
}

TEST(NearestHardCase, AHugeKUnderAMaximumDistance) {
  const auto set = workloads::generate("liquid", 4000, 1);
  EXPECT_EQ(
      nearest<NearestSummary>(set.points, INT32_MAX, {.cell = set.cell, .max_distance = 2}).entries,
      within(set.points, 2, {.cell = set.cell}).entries());
  // The rows times this k overflow to 0, which is the number of entries.
  EXPECT_FALSE(nearest<NearestSummary>(set.points, std::int64_t{1} << 59, {.max_distance = 1e-9})
                   .kth_distance_sum);
}

TEST(NearestHardCase, PointsAtEveryScale) {
  Problem problem;
  for (int k = 0; k < 900; ++k)
    problem.points.emplace_back()[static_cast<std::size_t>(k % 3)] = std::ldexp(1, k - 580);
  checked_nearest(problem, 5);
}

TEST(NearestErrors, NameTheirCause) {
  const std::vector<Point> points = {{0, 0, 0}, {0, 0, 1e10}};
  const auto refused = [&](std::int64_t k, const NearestOptions& options,
                           const std::vector<std::string>& parts) {
    return fails_with<InputError>([&] { nearest(points, k, options); }, parts);
  };
  EXPECT_TRUE(refused(0, {}, {"k is 0"}));
  EXPECT_TRUE(refused(-3, {}, {"k is -3"}));
  EXPECT_TRUE(refused(1, {.max_distance = -1}, {"max_distance is -1"}));
  const std::vector<Point> far = {{0, 0, 5e9}};
  EXPECT_TRUE(
      refused(1, {.cell = Cell{1, 1, 1}, .periodic = Periodic(true, false, false), .queries = far},
              {"row 0", "2^30"}));
  EXPECT_TRUE(fails_with<LimitError>([&] { nearest(points, 400'000'000'000); },
                                     {"9.6 TB", "memory limit"}));
  EXPECT_TRUE(fails_with<LimitError>(
      [&] { nearest<NearestSummary>(far, 400'000'000'000, {.cell = Cell{9, 9, 9}}); },
      {"neighbours of one point"}));
}

}  // namespace
}  // namespace nearcell::test
