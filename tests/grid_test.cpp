// A Grid that the user holds: single queries, boxes and batches, at any cell width.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/random_queries.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

class GridProperty : public ::testing::TestWithParam<int> {};

TEST_P(GridProperty, EveryTargetAndCellWidth) {
  for (std::size_t round = 0; round < 60 && !HasFailure(); ++round) {
    const std::uint64_t seed = first_seed(GetParam()) + 4000 + round;
    SCOPED_TRACE(seed);
    const Exercise exercise(seed, round * round / 2);
    const Points points = view(exercise.problem.points, exercise.problem.dimension);
    const double unit = exercise.problem.radius > 0 ? exercise.problem.radius : 1;
    for (const std::string_view simd : simd_names()) {
      const Settings settings{.simd = std::string(simd)};
      Grid grid(points, exercise.grid_options(), settings);
      exercise.check_single_queries(grid);
      for (const double width : {1e-14, 0.03, 0.37, 1.0, 5.0, 1e9}) {
        SCOPED_TRACE(width);
        grid.rebuild(points, exercise.grid_options(std::max(width * unit, 1e-100)));
        exercise.check_single_queries(grid);
        if (simd == simd_names().front()) exercise.check_batches(grid, settings);
      }
    }
  }
}

TEST_P(GridProperty, EveryExecutorAndThreadCount) {
  const EveryMachine every;
  for (std::uint64_t round = 0; round < 3; ++round) {
    const Exercise exercise(first_seed(GetParam()) + 5000 + round, 9000);
    for (const auto& [name, settings] : every.settings) {
      SCOPED_TRACE(name);
      const Grid grid(view(exercise.problem.points, exercise.problem.dimension),
                      exercise.grid_options(), settings);
      exercise.check_single_queries(grid);
      exercise.check_batches(grid, settings);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Batch, GridProperty, ::testing::Range(0, 4));

TEST(Grid, ServesManyThreadsAtOnce) {
  const Exercise exercise(3, 3000);
  const Grid grid(view(exercise.problem.points, exercise.problem.dimension),
                  exercise.grid_options());
  std::vector<std::jthread> threads(6);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      exercise.check_single_queries(grid);
      exercise.check_batches(grid, {.executor = "serial"});
    });
  }
}

TEST(Grid, KeepsItsOwnPointsAndItsCell) {
  auto set = workloads::generate("liquid", 4000, 1);
  const auto expected = digest(within(set.points, set.radius, {.cell = set.cell, .half = true}));
  const auto in_open_space = digest(nearest(set.points, 5));
  const Grid grid(set.points, {.cell = set.cell, .radius = 1.0});
  std::ranges::fill(set.points, Point{});
  EXPECT_EQ(digest(within(grid, set.radius, {.half = true})), expected);
  EXPECT_EQ(digest(nearest(grid, 5, {.periodic = false})), in_open_space);
}

TEST(Grid, ManyBoxesInParallel) {
  const Problem problem{workloads::generate("uniform", 3000, 1).points};
  std::vector<Point> highs = problem.points;
  for (Point& p : highs) p = {p[0] + 0.1, p[1] + 0.2, p[2] + 0.3};
  const Grid grid(problem.points);
  ThreadExecutor threads(7);
  CsrList list;
  Searcher({.executor = &threads}).in_boxes(grid, problem.points, highs, list);
  for (std::size_t i = 0; i < highs.size(); ++i) {
    ASSERT_TRUE(std::ranges::equal(list[i], brute_force_box(problem, problem.points[i], highs[i])));
  }
  EXPECT_TRUE(fails_with<LimitError>(
      [&] { Searcher({.entry_limit = 999}).in_boxes(grid, problem.points, highs, list); },
      {"entry limit"}));
}

// The query's own cell holds a point, but a nearer one lies just across its face.
TEST(Grid, ShellsDoNotStopEarly) {
  for (const double width : {1.0, 0.1, 0.3}) {
    for (int cell = -40; cell < 40; ++cell) {
      const double face = cell * width;
      const std::vector<Point> points = {{face + width / 2, 0, 0},
                                         {std::nextafter(face, -99), 0, 0},
                                         {face + 3 * width, 0, 0},
                                         {face - 3 * width, 0, 0}};
      const Grid grid(points, {.cell_width = width});
      const Problem problem{.points = points, .queries = {{{std::nextafter(face, 99), 0, 0}}}};
      for (const std::size_t k : {1, 3}) {
        const auto found = as_rows(GridQuery(grid).nearest({std::nextafter(face, 99), 0, 0},
                                                           static_cast<std::int64_t>(k)));
        ASSERT_TRUE(same_rows(found, brute_force_nearest(problem, k)));
        ASSERT_EQ(found[0][0].index, 1);
      }
    }
  }
}

TEST(Grid, FindsPointsBeyondItsTable) {
  Grid grid(std::vector<Point>(20, {1, 1, 1}));
  GridQuery query(grid);
  EXPECT_EQ(query.within({0, 0, 0}, 5).size(), 20);
  EXPECT_EQ(query.in_box({0, 0, 0}, {2, 2, 2}).size(), 20);
  grid = Grid(std::vector<Point>{{-1e13, 0, 0}}, {.cell_width = 1});
  EXPECT_EQ(query.within({0, 0, 0}, 2e13).size(), 1);
  EXPECT_EQ(query.nearest({0, 0, 0}, 1).size(), 1);
}

TEST(Grid, BoxesStayCheapAmongUnwrappedPoints) {
  std::vector<Point> points = workloads::generate("uniform", 20'000, 1).points;
  points[7] = {1e8 + 0.5, -1e8 + 0.5, 0.5};
  const Grid grid(points, {.cell = Cell{1, 1, 1}});
  GridQuery query(grid);
  WorkCounters work;
  query.count_into(&work);
  EXPECT_TRUE(std::ranges::equal(query.in_box(points[7], points[7]), std::array{7}));
  EXPECT_TRUE(std::ranges::equal(query.in_box(points[8], points[8]), std::array{8}));
  EXPECT_LT(work.tests, 500);
}

TEST(Grid, NeverDoesMoreThanAScan) {
  std::vector<Point> points = workloads::generate("uniform", 5000, 1).points;
  points.push_back({1e9, 0, 0});
  const Grid grid(points, {.cell_width = 1e-3});
  GridQuery query(grid);
  const auto expect_light = [&](const auto& search) {
    WorkCounters work;
    query.count_into(&work);
    search();
    EXPECT_GT(work.hits, 0);
    EXPECT_LE(work.tests, points.size() + 1);
    EXPECT_LT(work.cells, 300);
  };
  expect_light([&] { query.within({0.5, 0.5, 0.5}, 1e10); });
  expect_light([&] { query.within({0.5, 0.5, 0.5}, 0.3); });
  expect_light([&] { query.nearest({1e9, 0, 0}, 5); });
  expect_light([&] { query.nearest({5e8, 1e8, 0}, 5); });
  expect_light([&] { query.in_box({-1e50, -1e50, -1e50}, {1e50, 1e50, 0.5}); });
}

/// Mean work a query on uniform points in a square, against counts published for a plain uniform
/// grid.
template <class Search>
void expect_work(std::size_t size, double side, const std::vector<std::array<double, 3>>& published,
                 const Search& search) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> anywhere(0, side);
  for (const auto& [width, cells, tests] : published) {
    WorkCounters work;
    for (int set = 0; set < 10; ++set) {
      std::vector<std::array<double, 2>> points(size);
      for (auto& point : points) point = {anywhere(engine), anywhere(engine)};
      const Grid grid(points, {.cell_width = width});
      GridQuery query(grid);
      query.count_into(&work);
      for (std::size_t q = 0; q < 1000; ++q)
        search(query, points[q], std::array{anywhere(engine), anywhere(engine)});
    }
    const std::array means = {static_cast<double>(work.cells) / 1e4,
                              static_cast<double>(work.tests) / 1e4};
    std::cout << "width " << width << ": " << means[0] << " cells, " << means[1] << " tests\n";
    // The published counts come from one sample each, and lie up to 4% under their expectation.
    EXPECT_LE(means[0], 1.05 * cells) << width;
    EXPECT_LE(means[1], 1.05 * tests) << width;
    EXPECT_GE(work.tests, work.hits);
    EXPECT_GT(means[0], cells / 2);
  }
}

TEST(GridWork, OfRadiusQueries) {
  expect_work(4000, 100,
              {{0.75, 81, 18.75}, {1.5, 25, 22.79}, {3, 9, 32}, {6, 4, 55.23}, {12, 2.33, 122.19}},
              [](GridQuery& query, const auto& point, const auto&) { query.within(point, 3); });
}

TEST(GridWork, OfBoxQueries) {
  expect_work(2000, 512,
              {{8, 72.67, 34.87}, {16, 22.61, 43.88}, {32, 8.04, 62.13}, {64, 3.69, 115.2}},
              [](GridQuery& query, const auto&, const auto& anywhere) {
                const std::array low = {anywhere[0] * 452 / 512, anywhere[1] * 452 / 512};
                query.in_box(low, {low[0] + 60, low[1] + 60});
              });
}

TEST(GridWork, OfNearestQueries) {
  expect_work(
      2000, 512, {{8, 20.96, 10.48}, {16, 8.45, 17.07}, {32, 6, 50.38}},
      [](GridQuery& query, const auto&, const auto& anywhere) { query.nearest(anywhere, 5); });
}

TEST(GridErrors, NameTheirCauseAndLeaveItUsable) {
  std::vector<Point> points = workloads::generate("uniform", 500, 1).points;
  Grid grid(points, {.cell = Cell{1, 1, 1}});
  GridQuery query(grid);
  const auto refused = [](const auto& call, const std::string& text) {
    return fails_with<InputError>(call, {text});
  };
  EXPECT_TRUE(refused([&] { query.within({0, 0}, 1); }, "query is 2-D"));
  EXPECT_TRUE(refused([&] { query.within({0, NAN, 0}, 1); }, "y = nan"));
  EXPECT_TRUE(refused([&] { query.within({0, 0, 0}, -1); }, "radius is -1"));
  EXPECT_TRUE(refused([&] { query.nearest({0, 0, 0}, 0); }, "k is 0"));
  EXPECT_TRUE(refused([&] { query.nearest({0, 1e30, 0}, 1); }, "2^30"));
  EXPECT_TRUE(refused([&] { query.in_box({0, 0, 0}, {1, 1, NAN}); }, "high corner"));
  EXPECT_TRUE(fails_with<LimitError>([&] { query.within({0, 0, 0}, 1e6); }, {"wrong unit"}));
  EXPECT_TRUE(refused([&] { within(grid, 1, {.queries = Grid(points, {.cell = Cell{2, 2, 2}})}); },
                      "different cells"));
  EXPECT_EQ(query.nearest({0, 0, 0}, 3).size(), 3);

  EXPECT_TRUE(refused([&] { grid.rebuild(points, {.cell_width = 0}); }, "cell width"));
  points[77][0] = INFINITY;
  EXPECT_TRUE(refused([&] { grid.rebuild(points); }, "point 77"));
  EXPECT_EQ(grid.size(), 0);
  EXPECT_TRUE(query.nearest({0, 0, 0}, 3).empty());
  points.resize(70);
  grid.rebuild(points);
  EXPECT_EQ(query.within({0, 0, 0}, 2).size(), 70);
}

}  // namespace
}  // namespace nearcell::test
