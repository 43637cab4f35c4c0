// Checks nearest, single and box queries on a random problem.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

namespace nearcell::test {

inline void expect_nearest(const Settings& settings, const Problem& problem, std::size_t k,
                           std::optional<double> max_distance, const Rows& expected) {
  const Points points = points_of(problem);
  const NearestOptions options = nearest_options_of(problem, max_distance);
  const auto list = nearest(points, static_cast<std::int64_t>(k), options, settings);
  ASSERT_TRUE(same_rows(to_rows(list), expected));

  const auto summary =
      nearest<NearestSummary>(points, static_cast<std::int64_t>(k), options, settings);
  EXPECT_EQ(summary.digest, digest(list));
  EXPECT_EQ(summary.entries, count_entries(expected));
  ASSERT_EQ(summary.kth_distance_sum.has_value(), summary.entries == expected.size() * k);
  if (!summary.kth_distance_sum) return;
  double sum = 0;
  for (const auto& row : expected) sum += row.back().distance;
  EXPECT_NEAR(*summary.kth_distance_sum, sum, sum * 1e-12);
}

inline Position position(const Point& p, std::size_t dimension) {
  return dimension == 2 ? Position(p[0], p[1]) : Position(p);
}

inline Rows as_rows(std::span<const Neighbor> neighbors) {
  Rows rows(1);
  for (const Neighbor& n : neighbors) rows[0].push_back({n.index, n.shift, n.distance, n.vector});
  return rows;
}

/// A random problem with a few separate queries and boxes, and their answers.
struct Exercise {
  Exercise(std::uint64_t seed, std::size_t size, Draws draws = Draws::kUsual)
      : problem(random_problem(seed, size, draws)), k(1 + seed * 5 % 23) {
    if (seed % 13 == 0) k += 140;
    if (seed % 4 == 0) max_distance = problem.radius;
    problem.half = false;
    if (!problem.queries) problem.queries = problem.points;
    queries = *problem.queries;
    queries.resize(std::min<std::size_t>(queries.size(), 25));
    problem.queries = queries;
    within = brute_force(problem);
    nearest = brute_force_nearest(problem, k, max_distance);
    // Corners on points test the faces, and the last box is inside out.
    for (std::size_t q = 0; q < queries.size(); ++q) {
      Point low = queries[q];
      Point high = queries[q / 2];
      for (std::size_t c = 0; c < problem.dimension; ++c) {
        if (q % 2 == 0) high[c] = low[c] + 2 * problem.radius;
        if ((high[c] < low[c]) != (q + 1 == queries.size())) std::swap(low[c], high[c]);
      }
      lows.push_back(low);
      highs.push_back(high);
      boxes.push_back(brute_force_box(problem, low, high));
    }
  }

  void check_single_queries(const Grid& grid) const {
    GridQuery query(grid);
    const std::size_t dimension = problem.dimension;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const Position point = position(queries[q], dimension);
      ASSERT_TRUE(
          same_rows(as_rows(query.within(point, problem.radius, problem.inclusive)), {within[q]}))
          << q;
      ASSERT_TRUE(same_rows(
          as_rows(query.nearest(point, static_cast<std::int64_t>(k), max_distance)), {nearest[q]}))
          << q;
      ASSERT_TRUE(std::ranges::equal(
          query.in_box(position(lows[q], dimension), position(highs[q], dimension)), boxes[q]))
          << q;
    }
  }

  void check_batches(const Grid& grid, const Settings& settings) const {
    const Grid query_grid(view(queries, problem.dimension), grid_options(), settings);
    for (const Points& asked : {view(queries, problem.dimension), Points(query_grid)}) {
      const WithinOptions options{.queries = asked,
                                  .inclusive = problem.inclusive,
                                  .shifts = true,
                                  .distances = true,
                                  .vectors = true};
      ASSERT_TRUE(
          same_rows(to_rows(nearcell::within(grid, problem.radius, options, settings)), within));
      const NearestOptions of_nearest{
          .queries = asked, .max_distance = max_distance, .shifts = true, .vectors = true};
      ASSERT_TRUE(same_rows(
          to_rows(nearcell::nearest(grid, static_cast<std::int64_t>(k), of_nearest, settings)),
          nearest));
    }
    Results results;
    Searcher searcher(settings);
    searcher.in_boxes(grid, view(lows, problem.dimension), view(highs, problem.dimension),
                      results.rows);
    searcher.in_boxes(grid, view(lows, problem.dimension), view(highs, problem.dimension),
                      results.csr);
    ASSERT_EQ(results.rows.size(), boxes.size());
    for (std::size_t q = 0; q < boxes.size(); ++q)
      ASSERT_TRUE(std::ranges::equal(results.rows[q], boxes[q])) << q;
    EXPECT_EQ(digest(results.csr), digest(results.rows));
  }

  [[nodiscard]] GridOptions grid_options(std::optional<double> width = {}) const {
    const WithinOptions options = options_of(problem, false);
    return {.cell = options.cell, .periodic = options.periodic, .cell_width = width};
  }

  Problem problem;
  std::size_t k;
  std::optional<double> max_distance;
  std::vector<Point> queries, lows, highs;
  Rows within, nearest;
  std::vector<std::vector<std::int32_t>> boxes;
};

}  // namespace nearcell::test
