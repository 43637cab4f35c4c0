// Inputs for which a search takes a way of its own, against brute force.
#include <cmath>
#include <random>

#include "support/harness.hpp"

namespace nearcell::test {

namespace {

class Shapes {
 public:
  explicit Shapes(std::uint64_t seed) : random_(seed) {}

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  std::vector<Point> in_box(std::size_t count, const Point& sides, const Point& corner = {}) {
    std::vector<Point> points(count);
    for (Point& point : points) {
      for (std::size_t c = 0; c < 3; ++c) point[c] = corner[c] + between(0, sides[c]);
    }
    return points;
  }

  /// In random order, so that no tie comes out right by chance.
  Problem primitive_fcc(int a, int b, int c, double rattle) {
    constexpr double kHalf = 0.7;
    Problem problem{
        .cell = Matrix{
            {{0, a * kHalf, a * kHalf}, {b * kHalf, 0, b * kHalf}, {c * kHalf, c * kHalf, 0}}}};
    for (int site = 0; site < a * b * c; ++site) {
      const int i = site % a, j = site / a % b, k = site / a / b;
      problem.points.push_back({(j + k) * kHalf + between(-rattle, rattle),
                                (i + k) * kHalf + between(-rattle, rattle), (i + j) * kHalf});
    }
    std::ranges::shuffle(problem.points, random_);
    return problem;
  }

 private:
  std::mt19937_64 random_;
};

/// From the points and from a Grid of them.
void expect_nearest_rows(const Problem& problem, std::size_t k,
                         std::optional<double> max_distance = {}) {
  const Rows expected = brute_force_nearest(problem, k, max_distance);
  const NearestOptions options = nearest_options_of(problem, max_distance);
  const Grid grid(view(problem.points), {.cell = options.cell});
  for (const std::string_view simd : simd_names()) {
    for (const Points& points : {view(problem.points), Points(grid)}) {
      const auto list =
          nearest(points, static_cast<std::int64_t>(k), options, {.simd = std::string(simd)});
      EXPECT_TRUE(same_rows(to_rows(list), expected)) << simd << ", k = " << k;
    }
  }
}

TEST(AwkwardShapes, QueriesFarFromAllPoints) {
  Shapes shapes(first_seed(0));
  Problem problem{shapes.in_box(3000, {10, 10, 10})};
  for (const double far : {60.0, 1e3, 1e5, 1e9, 1e17}) {
    for (const Point& corner : {Point{far, 0, 0}, {-far, far, 3}, {far, far, far}}) {
      SCOPED_TRACE(far);
      problem.queries = shapes.in_box(200, {5, 5, 5}, corner);
      expect_nearest_rows(problem, 1);
      expect_nearest_rows(problem, 12, far - 7);
    }
  }
}

TEST(AwkwardShapes, FewQueriesAmongManyPoints) {
  Shapes shapes(first_seed(1));
  Problem problem{.points = shapes.in_box(20'000, {30, 30, 30}), .radius = 2};
  for (const std::size_t count : {1, 2, 17, 90}) {
    problem.cell =
        count % 2 == 0 ? std::optional(Matrix{{{30, 0, 0}, {9, 30, 0}, {0, 0, 30}}}) : std::nullopt;
    problem.queries = shapes.in_box(count, {34, 34, 34}, {-2, -2, -2});
    for (const std::size_t k : {1, 16, 17}) expect_nearest_rows(problem, k);
    expect_nearest_rows(problem, 5, 1.0);
    if (!problem.cell) checked(problem);
  }
}

TEST(AwkwardShapes, EachPointThirtyTimes) {
  Problem problem{Shapes(first_seed(2)).in_box(60, {4, 4, 4})};
  for (std::size_t i = 60; i < 1800; ++i) problem.points.push_back(problem.points[i * 7 % 60]);
  for (const std::size_t k : {10, 29, 30, 40, 130}) expect_nearest_rows(problem, k);
}

TEST(AwkwardShapes, APerfectCrystal) {
  Problem problem = Shapes(first_seed(3)).primitive_fcc(6, 6, 7, 0);
  for (const std::size_t k : {5, 19, 43}) expect_nearest_rows(problem, k);
  problem.radius = 0.7 * std::sqrt(6);
  for (const bool inclusive : {false, true}) {
    problem.inclusive = inclusive;
    checked(problem);
  }
  problem = Shapes(first_seed(3)).primitive_fcc(12, 12, 12, 0);
  problem.cell.reset();
  for (const std::size_t k : {5, 19, 43}) expect_nearest_rows(problem, k);
}

TEST(AwkwardShapes, AWireInAnObliqueCell) {
  Problem problem = Shapes(first_seed(4)).primitive_fcc(1, 1, 300, 0.02);
  expect_nearest_rows(problem, 12);
  problem.radius = 2;
  checked(problem);
}

TEST(AwkwardShapes, ATableOfManyTypes) {
  constexpr std::size_t kTypes = 200;
  Shapes shapes(first_seed(5));
  Problem problem{.points = shapes.in_box(1500, {11, 11, 11}), .rule = Rule::kTypes};
  for (std::size_t i = 0; i < problem.points.size(); ++i)
    problem.labels.types.push_back(static_cast<std::int32_t>(shapes.between(0, kTypes)));
  for (const double least : {1.5, 0.0}) {
    problem.table.resize(kTypes * kTypes);
    for (double& cutoff : problem.table) cutoff = shapes.between(least, 2);
    // A few rare types are far larger.
    for (std::size_t k = 0; least == 0 && k < kTypes; ++k)
      problem.table[k] = problem.table[k * kTypes] = 8;
    checked(problem);
  }
}

TEST(AwkwardShapes, ATableOfManyTypesFromAMixingRule) {
  constexpr std::size_t kTypes = 60;
  Shapes shapes(first_seed(9));
  for (const double spread : {1.5, 12.0}) {
    for (const double off : {0.0, 0.02}) {
      Problem problem{.points = shapes.in_box(1200, {14, 14, 14}), .rule = Rule::kTypes};
      std::vector<double> radii(kTypes);
      for (double& radius : radii) radius = 1.5 / std::pow(spread, shapes.between(0, 1));
      for (std::size_t k = 0; k < kTypes * kTypes; ++k)
        problem.table.push_back(radii[k / kTypes] + radii[k % kTypes] +
                                (k % (kTypes + 1) == 0 ? 0 : shapes.between(-off, off)));
      for (std::size_t i = 0; i < problem.points.size(); ++i) {
        problem.labels.types.push_back(static_cast<std::int32_t>(shapes.between(0, kTypes)));
        if (i % 2 == 0) continue;
        // Right at its cutoff from the point before.
        problem.points[i] = problem.points[i - 1];
        problem.points[i][0] +=
            problem.table[problem.labels.types[i] * kTypes + problem.labels.types[i - 1]];
      }
      checked(problem);
    }
  }
}

TEST(AwkwardShapes, GrainsOnAHugeSphere) {
  Shapes shapes(first_seed(6));
  for (const double huge : {1e3, 1e6, 1e12, 1e30}) {
    for (const Rule rule : {Rule::kSum, Rule::kMax}) {
      Problem problem{.points = shapes.in_box(1500, {20, 20, 3}), .rule = rule};
      // Some pairs lie right at their cutoff.
      for (std::size_t i = 0; i < 600; i += 2)
        problem.points[i + 1] = {problem.points[i][0] + (rule == Rule::kSum ? 1.4 : 0.7),
                                 problem.points[i][1], problem.points[i][2]};
      problem.labels.radii.assign(problem.points.size(), 0.7);
      problem.points.push_back({10, 10, 1 - huge});
      problem.labels.radii.push_back(huge);
      checked(problem);
    }
  }
}

TEST(AwkwardShapes, OneQueryWithARuleOnAGrid) {
  Shapes shapes(first_seed(7));
  Problem problem{.points = shapes.in_box(1003, {9, 9, 9}),
                  .queries = {{{4, 5, 4}}},
                  .table = {1, 1e9, 3, 1e9, 1e9, 1e9, 2, 1e9, 0.5}};
  for (std::size_t i = 0; i < problem.points.size(); ++i) {
    problem.labels.types.push_back(i % 9 == 0 ? 2 : 0);
    problem.labels.radii.push_back(i % 50 == 0 ? 3 : shapes.between(0, 0.5));
  }
  problem.query_labels = {.types = {0}, .radii = {1}};
  const Grid grid(view(problem.points));
  const auto search = [&] {
    return within(Points(grid).with_types(problem.labels.types).with_radii(problem.labels.radii),
                  cutoff_of(problem), options_of(problem, true));
  };
  for (const Rule rule : {Rule::kTypes, Rule::kSum}) {
    problem.rule = rule;
    EXPECT_TRUE(same_rows(to_rows(search()), brute_force(problem)));
  }
  problem.labels.radii[1002] = std::nan("");
  EXPECT_TRUE(fails_with<InputError>(search, {"radius of point 1002"}));
  problem.rule = Rule::kTypes;
  for (const std::int32_t type : {3, 31, -1}) {
    problem.labels.types[500] = type;
    EXPECT_TRUE(fails_with<InputError>(search, {"point 500", "type " + std::to_string(type)}));
  }
}

TEST(VerletList, WritesTheSameListStraightToFlatArrays) {
  Shapes shapes(first_seed(8));
  for (int outputs = 0; outputs < 8; ++outputs) {
    std::vector<Point> points = shapes.in_box(3000, {14, 14, 14});
    const SearchOptions options = {.cell = Cell{14, 14, 14},
                                   .half = outputs % 3 == 0,
                                   .shifts = (outputs & 1) != 0,
                                   .distances = (outputs & 2) != 0,
                                   .vectors = (outputs & 4) != 0};
    VerletList flat(1.5, 0.3, options);
    VerletList rows(1.5, 0.3, options);
    CsrList list;
    for (int step = 0; step < 6; ++step) {
      flat.update(points, {}, list);
      const Rows expected = to_rows(rows.update(points));
      EXPECT_TRUE(same_rows(to_rows(list), expected));
      EXPECT_EQ(flat.padded().size(), 0);
      if (step % 2 == 1) {
        EXPECT_TRUE(same_rows(to_rows(flat.update(points)), expected));
      }
      for (Point& point : points)
        point[step % 2] += shapes.between(-0.05, 0.05) + (shapes.between(0, 1) < 0.1 ? 14 : 0);
    }
    EXPECT_EQ(flat.rebuilds(), rows.rebuilds());
    EXPECT_LT(flat.rebuilds(), 3);
  }
}

}  // namespace

}  // namespace nearcell::test
