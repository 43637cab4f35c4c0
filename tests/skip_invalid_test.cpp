// Points that are not finite, on request: the others keep their numbers and their rows.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_rules.hpp"

namespace nearcell::test {
namespace {

/// Puts invalid points among the valid ones, and returns where each of those now is.
std::vector<std::int32_t> spoil(std::vector<Point>& points, Labels& labels, std::mt19937& engine) {
  const std::vector<Point> valid = std::exchange(points, {});
  const Labels given = std::exchange(labels, {});
  const std::size_t odds = std::array{2, 30, 100'000}[engine() % 3];
  std::vector<std::int32_t> numbers;
  for (std::size_t i = 0; i < valid.size();) {
    points.push_back(valid[i]);
    if (!given.types.empty()) labels.types.push_back(given.types[i]);
    if (!given.radii.empty()) labels.radii.push_back(given.radii[i]);
    if (engine() % odds == 0) {
      points.back()[engine() % 2] = std::array{NAN, INFINITY, -INFINITY}[engine() % 3];
    } else {
      numbers.push_back(static_cast<std::int32_t>(points.size() - 1));
      ++i;
    }
  }
  return numbers;
}

TEST(SkipInvalid, GivesTheRowsOfTheValidPointsAlone) {
  Searcher searcher({.threads = 2});
  for (std::uint64_t seed = first_seed(0); seed < first_seed(0) + 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Problem clean =
        with_random_rules(random_problem(seed, seed % 25 == 0 ? 2500 : seed % 120), seed);
    clean.owned.reset();
    clean.rows.reset();
    clean.exclusions.clear();
    clean.half_by_id = false;
    clean.first_number = 0;

    std::mt19937 engine(seed);
    Problem spoilt = clean;
    const auto numbers = spoil(spoilt.points, spoilt.labels, engine);
    const auto rows =
        spoilt.queries ? spoil(*spoilt.queries, spoilt.query_labels, engine) : numbers;
    const auto renumbered = [&](const Rows& valid) {
      Rows all(spoilt.queries.value_or(spoilt.points).size());
      for (std::size_t i = 0; i < valid.size(); ++i) {
        for (Entry& entry : all[rows[i]] = valid[i]) entry.index = numbers[entry.index];
      }
      return all;
    };

    WithinOptions options = options_of(spoilt, true);
    options.skip_invalid = true;
    CsrList list;
    searcher.within(points_of(spoilt), cutoff_of(spoilt), options, list);
    EXPECT_TRUE(same_rows(to_rows(list), renumbered(brute_force(clean))));

    NearestOptions nearest_options = nearest_options_of(spoilt);
    nearest_options.skip_invalid = true;
    NearestList near;
    searcher.nearest(points_of(spoilt), 3, nearest_options, near);
    EXPECT_TRUE(same_rows(to_rows(near), renumbered(brute_force_nearest(clean, 3))));
  }
}

TEST(SkipInvalid, MayLeaveNoPointButForgivesNoHugeOne) {
  std::vector<Point> points(500, Point{NAN, 0, 0});
  const NeighborList list = within(points, 1, {.cell = Cell{1, 1, 1}, .skip_invalid = true});
  EXPECT_EQ(std::pair(list.size(), list.entries()), std::pair(500UL, 0UL));
  EXPECT_EQ(nearest(points, 1, {.cell = Cell{1, 1, 1}, .skip_invalid = true})[499][0], -1);
  points[7] = {1e200, 0, 0};
  EXPECT_TRUE(
      fails_with<InputError>([&] { within(points, 1, {.skip_invalid = true}); }, {"point 7"}));
}

}  // namespace
}  // namespace nearcell::test
