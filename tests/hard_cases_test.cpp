// Kinds of input on which neighbour lists are known to go wrong. Each is compared with brute force
// on every target, and with an answer worked out by hand.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

Matrix box(double edge) { return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}; }

std::uint64_t entries(const Problem& problem) { return count_entries(checked(problem)); }

std::vector<Point> lattice(const Matrix& unit, int na, int nb, int nc) {
  std::vector<Point> points;
  for (int site = 0; site < na * nb * nc; ++site) {
    const std::array steps = {site % na, site / na % nb, site / na / nb};
    Point& p = points.emplace_back();
    for (std::size_t k = 0; k < 9; ++k) p[k % 3] += steps[k / 3] * unit[k / 3][k % 3];
  }
  return points;
}

TEST(HardCase, OpenAxesDoNotWrap) {
  const Rows rows = checked({{{-0.4, 0, 0}, {2.2, 0, 0}}, 3, box(1), {false, false, false}});
  ASSERT_EQ(count_entries(rows), 2);
  EXPECT_EQ(rows[0][0].shift, Shift{});
  EXPECT_DOUBLE_EQ(rows[0][0].distance, 2.6);
}

TEST(HardCase, OpenAxesNeedNotBeCartesian) {
  for (const Point& c : {Point{3, 4, 0}, Point{0, -3, 4}, Point{10. / 3, 10. / 3, 5. / 3}}) {
    const Rows rows = checked({{{1, 2, 3}}, 5.5, Matrix{{{}, {}, c}}, {false, false, true}});
    ASSERT_EQ(count_entries(rows), 2);
    EXPECT_EQ(rows[0][0].shift, (Shift{0, 0, -1}));
    EXPECT_EQ(rows[0][1].shift, (Shift{0, 0, 1}));
  }
}

TEST(HardCase, FlatAndNegativeBounds) {
  EXPECT_EQ(entries({{{-10, -10, -10}, {-11, -10, -10}, {-20, -10, -10}}, 1.5}), 2);
}

TEST(HardCase, MemoryDoesNotFollowVolume) {
  for (const double edge : {1e6, 1e12, 1e100})
    EXPECT_EQ(entries({{{5, 5, 5}, {6, 5, 5}}, 2, box(edge)}), 2);
}

TEST(HardCase, ImagesBeyondTheAdjacentOnes) {
  Problem problem{{{0.3, 0.3, 0.3}}, 2.1, box(1)};
  EXPECT_EQ(entries(problem), 32);
  problem.half = true;
  EXPECT_EQ(entries(problem), 16);
  problem.radius = 20.5;
  EXPECT_GT(entries(problem), 17'000);
}

TEST(HardCase, HundredsOfImagesOfManyPoints) {
  Problem problem{workloads::generate("uniform", 45, 1).points, 4.3, box(1)};
  const std::uint64_t full = entries(problem);
  problem.half = true;
  EXPECT_EQ(2 * entries(problem), full);
}

TEST(HardCase, SkewedCell) {
  const Rows rows = checked({{{0, 0, 0}}, 1.1, Matrix{{{1, 0, 0}, {7, 1, 0}, {0, 0, 1}}}});
  ASSERT_EQ(count_entries(rows), 6);
  EXPECT_EQ(rows[0][0].shift, (Shift{-7, 1, 0}));
}

// Without lattice reduction this would visit 10^9 images.
TEST(HardCase, ExtremelySkewedCell) {
  const Matrix cell = {{{1, 0, 0}, {1e8, 1, 0}, {0, 0, 1}}};
  const Rows rows = to_rows(solve<NeighborList>({{{0.5, -0.5, 0.5}}, 1.1, cell}, true));
  ASSERT_EQ(count_entries(rows), 6);
  EXPECT_EQ(rows[0][0].shift, (Shift{-100'000'000, 1, 0}));
}

TEST(HardCase, UnwrappedPositions) {
  for (const int periods : {4, -4, 1'000'000'000}) {
    const Rows rows = checked({{{0.5, 0, 0}, {10.0 * periods - 0.5, 0, 0}}, 2, box(10)});
    ASSERT_EQ(count_entries(rows), 2);
    EXPECT_EQ(rows[0][0].shift, (Shift{-periods, 0, 0}));
    EXPECT_EQ(rows[0][0].distance, 1);
  }
}

TEST(HardCase, PointOnAFace) {
  for (const auto& [x, expected] : {std::pair{-2.0, 2}, {6.0, 0}, {12.0, 2}, {-1e-17, 2}}) {
    EXPECT_EQ(
        entries({.points = {{0, 0, 0}, {x, 0, 0}}, .radius = 4, .cell = box(12), .dimension = 2}),
        expected);
  }
}

TEST(HardCase, HalfListDoesNotGoByCoordinates) {
  const Matrix unit = {{{0, 1.8, 1.8}, {1.8, 0, 1.8}, {1.8, 1.8, 0}}};
  Problem problem{lattice(unit, 4, 4, 4), 3, Matrix{{{0, 7.2, 7.2}, {7.2, 0, 7.2}, {7.2, 7.2, 0}}}};
  std::mt19937 engine(1);
  for (int noisy = 0; noisy < 3; ++noisy) {
    problem.half = false;
    EXPECT_EQ(entries(problem), 768);
    problem.half = true;
    EXPECT_EQ(entries(problem), 384);
    for (Point& p : problem.points) {
      for (double& x : p) x = std::nextafter(x, engine() % 2 == 0 ? 99 : -99);
    }
  }
}

TEST(HardCase, NeighbouringCellsDoNotAlias) {
  EXPECT_EQ(
      entries({.points = lattice(box(1), 4, 4, 1), .radius = 2.1, .cell = box(4), .dimension = 2}),
      16 * 12);
}

TEST(HardCase, ShellExactlyAtTheCutoff) {
  for (const int side : {6, 11}) {
    Problem problem{lattice(box(1), side, side, side), 2, box(side)};
    const std::size_t size = problem.points.size();
    EXPECT_EQ(entries(problem), size * 26);
    problem.radius = std::nextafter(2, 3);
    EXPECT_EQ(entries(problem), size * 32);
    problem.inclusive = true;
    problem.radius = 2;
    EXPECT_EQ(entries(problem), size * 32);
    problem.radius = std::nextafter(2, 1);
    EXPECT_EQ(entries(problem), size * 26);
  }
}

// Every pair of the centre is closer to the radius than a float can tell.
TEST(HardCase, SphereWithinTheErrorBand) {
  std::mt19937_64 engine(2);
  std::normal_distribution normal;
  Problem problem{{{3, -2, 1}}, 1};
  for (int k = 0; k < 1200; ++k) {
    const Point d = {normal(engine), normal(engine), normal(engine)};
    const double scale =
        (1 + normal(engine) * std::pow(10, -6 - k % 10)) / std::hypot(d[0], d[1], d[2]);
    problem.points.push_back({3 + d[0] * scale, -2 + d[1] * scale, 1 + d[2] * scale});
  }
  EXPECT_NEAR(static_cast<double>(checked(problem)[0].size()), 600, 100);
}

TEST(HardCase, NoHiddenCastToFloat) {
  EXPECT_EQ(entries({{{1e7, 0, 0}, {1e7 + 0.4, 0, 0}}, 0.3}), 0);
  EXPECT_EQ(entries({{{1e7, 0, 0}, {1e7 + 0.4, 0, 0}}, 0.5}), 2);
}

TEST(HardCase, AFarOutlierChangesNothing) {
  for (const std::size_t size : {300, 30'000}) {
    Problem problem{workloads::generate("sph", size, 1).points, 2};
    Rows expected = to_rows(solve<NeighborList>(problem));
    for (const double far : {1e9, -1e100}) {
      problem.points.push_back({far, 0, 0});
      expected.emplace_back();
      EXPECT_TRUE(same_rows(to_rows(solve<NeighborList>(problem)), expected));
    }
  }
}

TEST(HardCase, NoUnitIsAssumed) {
  const auto liquid = workloads::generate("liquid", 500, 1);
  const double edge = liquid.cell.value_or(Cell{0, 0, 0}).vectors()[0][0];
  const auto expected = digest(solve<NeighborList>({liquid.points, 2.8, box(edge)}));
  for (const double scale : {0x1p-100, 0x1p100, 0x1p-330, 0x1p325}) {
    Problem problem{liquid.points, 2.8 * scale, box(edge * scale)};
    for (Point& p : problem.points) p = {p[0] * scale, p[1] * scale, p[2] * scale};
    EXPECT_GT(entries(problem), 0);
    EXPECT_EQ(digest(solve<NeighborList>(problem)), expected);
  }
}

TEST(HardCase, EveryVectorTail) {
  for (std::size_t size = 0; size <= 130; ++size) {
    const auto points = workloads::generate("uniform", size, size).points;
    checked({points, 0.4});
    EXPECT_EQ(entries({points, 2}), size * size - size);
  }
}

TEST(HardCase, CapacityIsNotFixed) {
  Searcher searcher;
  Results results;
  Problem problem{workloads::generate("uniform", 300, 1).points, 0.01};
  expect_all_forms(searcher, results, problem, brute_force(problem));
  problem.radius = 2;
  expect_all_forms(searcher, results, problem, brute_force(problem));
  EXPECT_EQ(results.rows.entries(), 89'700);
}

TEST(HardCase, CountsPassThirtyTwoBits) {
  const auto counts = solve<NeighborCounts>({workloads::generate("uniform", 65'537, 1).points, 2});
  EXPECT_EQ(counts.entries(), 4'295'032'832);
  EXPECT_EQ(counts[65'536], 65'536);
}

TEST(HardCase, NothingStaleIsLeft) {
  Searcher searcher;
  Results results;
  const Problem pair{{{0, 0, 0}, {1, 0, 0}}, 1.5, box(20)};
  for (const Problem& next :
       {Problem{{{0, 0, 0}, {9, 0, 0}}, 1.5}, Problem{pair.points, 0.5}, Problem{{}, 1.5}}) {
    expect_all_forms(searcher, results, pair, brute_force(pair));
    ASSERT_EQ(results.rows.entries(), 2);
    expect_all_forms(searcher, results, next, Rows(next.points.size()));
  }
}

TEST(HardCase, RadiusZero) {
  Problem problem{.points = {{1, 1, 1}, {1, 1, 1}, {0, 0, 0}, {1e-170, 0, 0}, {1e-150, 0, 0}}};
  problem.include_self = true;
  EXPECT_EQ(entries(problem), 0);
  problem.inclusive = true;
  EXPECT_EQ(entries(problem), 5 + 4);  // The square of 1e-170 is zero.
}

TEST(HardCase, MassesOfDuplicates) {
  std::vector<Point> points(200'000);
  for (std::size_t i = 0; i < points.size(); i += 2) points[i] = {1, 2, 3};
  EXPECT_EQ(solve<NeighborList>({points, 0}).entries(), 0);
  const Problem problem{.points = points, .radius = 1, .queries = {{{1, 2, 3.5}, {5, 5, 5}}}};
  EXPECT_EQ(entries(problem), 100'000);
}

TEST(HardCase, PointsAtEveryScale) {
  Problem problem{{}, 1e-90};
  for (int k = 0; k < 1800; ++k) {
    Point& p = problem.points.emplace_back();
    p[static_cast<std::size_t>(k % 3)] = std::ldexp(1, k / 3 - 320);
  }
  EXPECT_GT(entries(problem), 1000);
}

}  // namespace
}  // namespace nearcell::test
