// Which pairs a pair loop finds, with what separations, and that nothing else changes the bits.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/fickle_executor.hpp"
#include "support/pair_probe.hpp"
#include "support/random_motion.hpp"

namespace nearcell::test {
namespace {

constexpr std::array kPrecisions = {Precision::kFloat, Precision::kDouble};

/// Loops of every width, with three skins, which must agree with brute force and with each other.
class Panel {
 public:
  Panel(const Problem& problem, Precision precision, double skin, std::uint64_t seed = 0)
      : precision_(precision) {
    const std::vector<std::string_view> simd = simd_names();
    executor_.spread = true;
    for (std::size_t k = 0; k < probes_.size(); ++k) {
      Settings settings{.threads = 1, .simd = std::string(simd[(seed / 3 + k) % simd.size()])};
      if (k == 1) settings.executor = &executor_;
      probes_[k] = PairProbe::make(problem, precision, 4U << (seed + k) % 3,
                                   valid_length(skin * static_cast<double>(k) / 2), settings);
    }
  }

  /// Returns the number of entries.
  std::int64_t step(const Problem& problem, const Grid* grid = nullptr) {
    const Expectation expectation(problem, precision_);
    const Findings without_skin = probes_[0]->step(problem, expectation, grid);
    EXPECT_TRUE(meets(without_skin, expectation));
    for (std::size_t k = 1; k < probes_.size(); ++k) {
      const Findings findings = probes_[k]->step(problem, expectation, grid);
      EXPECT_TRUE(findings == without_skin)
          << "loop " << k << ": " << meets(findings, expectation).message();
    }
    return without_skin.entries;
  }

  /// With the widest skin.
  [[nodiscard]] std::uint64_t rebuilds() const { return probes_.back()->rebuilds(); }

 private:
  Precision precision_;
  FickleExecutor executor_;
  std::array<std::unique_ptr<PairProbe>, 3> probes_;
};

Matrix cube(double side) { return {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}}; }

std::vector<Point> scattered(std::size_t size, double low, double high, std::uint64_t seed = 1) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution coordinate(low, high);
  std::vector<Point> points(size);
  for (Point& p : points) p = {coordinate(engine), coordinate(engine), coordinate(engine)};
  return points;
}

void shake(std::vector<Point>& points, double most, std::uint64_t seed) {
  const std::vector<Point> moves = scattered(points.size(), -most, most, seed);
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t c = 0; c < 3; ++c) points[i][c] += moves[i][c];
  }
}

/// Takes some steps of a random problem, and returns how many needed no rebuild.
std::uint64_t check_random(std::uint64_t seed, std::size_t size, Draws draws, std::uint64_t steps) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937_64 engine(seed);
  Problem problem = random_problem(seed, size, draws);
  problem.half = false;
  if (engine() % 4 != 0) problem = with_random_rules(problem, seed);
  problem.rows.reset();
  match_ghosts(problem.labels);

  const double cutoff = largest_cutoff(problem);
  const bool suits_float = problem.radius == 0 || (cutoff > 1e-12 && problem.radius < 1e12);
  const double skin = 0.4 * problem.radius;
  Panel panel(problem, suits_float ? kPrecisions[engine() % 2] : Precision::kDouble, skin, seed);
  for (std::uint64_t step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
    SCOPED_TRACE(step);
    panel.step(problem);
    if (problem.queries) {
      Problem own{.points = *problem.queries,
                  .cell = problem.cell,
                  .periodic = problem.periodic,
                  .dimension = problem.dimension,
                  .labels = problem.query_labels};
      disturb(own, skin, engine);
      problem.queries = own.points;
      problem.query_labels = own.labels;
      if (engine() % 2 == 0) continue;
    }
    disturb(problem, skin, engine);
    match_ghosts(problem.labels);
  }
  return steps - panel.rebuilds();
}

class PairLoopProperty : public ::testing::TestWithParam<int> {};

TEST_P(PairLoopProperty, FindsEachEntryOnceWhilePointsMove) {
  std::uint64_t kept = 0;
  for (std::uint64_t k = 0; k < 100 && !HasFailure(); ++k)
    kept += check_random(first_seed(GetParam()) + k, k % 25 == 24 ? 300 : k % 50, Draws::kUsual, 5);
  EXPECT_GT(kept, 50);
}

TEST_P(PairLoopProperty, FindsEachEntryOnceAtTheExtremes) {
  for (std::uint64_t k = 0; k < 100 && !HasFailure(); ++k)
    check_random(first_seed(GetParam()) + 5000 + k, k % 25 == 24 ? 200 : k % 40, Draws::kExtreme,
                 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PairLoopProperty, ::testing::Range(0, 4));

class PairLoopIn : public ::testing::TestWithParam<Precision> {};

INSTANTIATE_TEST_SUITE_P(Both, PairLoopIn, ::testing::ValuesIn(kPrecisions), [](const auto& test) {
  return test.param == Precision::kFloat ? "Float" : "Double";
});

TEST_P(PairLoopIn, IsTheSameOnEveryMachine) {
  const Problem problem{.points = scattered(2500, 0, 14), .radius = 1.1, .cell = cube(14)};
  const Expectation expectation(problem, GetParam());
  const Findings first = PairProbe::make(problem, GetParam(), 4, 0)->step(problem, expectation);
  EXPECT_TRUE(meets(first, expectation));
  const EveryMachine every;
  std::size_t turn = 0;
  for (const auto& [name, settings] : every.settings) {
    const auto probe = PairProbe::make(problem, GetParam(), 4U << turn++ / 5 % 3, 0.2, settings);
    EXPECT_TRUE(probe->step(problem, expectation) == first) << name;
  }
}

TEST_P(PairLoopIn, IsTheSameForAnyOrderOfPointsWithIds) {
  constexpr std::size_t kOwned = 150;
  Problem problem{.points = scattered(kOwned, 0, 3),
                  .radius = 1.7,
                  .cell = cube(3),
                  .periodic = {false, true, true},
                  .owned = kOwned};
  for (std::size_t i = 0; i < 3 * kOwned; ++i) {
    const std::int32_t image = std::array{0, 1, -1}[i / kOwned];
    const Point p = problem.points[i % kOwned];
    if (image != 0) problem.points.push_back({p[0] + 3 * image, p[1], p[2]});
    problem.labels.ids.push_back(static_cast<std::int64_t>(i % kOwned) * 5000 - 9000);
    problem.labels.images.push_back({image, 0, 0});
    if (i % 2 == 1)
      problem.exclusions.push_back({problem.labels.ids[i - 1], problem.labels.ids[i]});
  }

  const auto totals_by_id = [&] {
    const Expectation expectation(problem, GetParam());
    const Findings found = PairProbe::make(problem, GetParam(), 8, 0.1)->step(problem, expectation);
    EXPECT_TRUE(meets(found, expectation));
    std::map<std::int64_t, std::array<double, 4>> totals;
    for (std::size_t i = 0; i < kOwned; ++i) totals[problem.labels.ids[i]] = found.totals[i];
    return std::pair(totals, found.grand_total);
  };
  const auto in_order = totals_by_id();
  const auto shuffle = [](auto& values) {
    std::mt19937 engine(1);
    std::shuffle(values.begin(), values.begin() + kOwned, engine);
    std::shuffle(values.begin() + kOwned, values.end(), engine);
  };
  shuffle(problem.points);
  shuffle(problem.labels.ids);
  shuffle(problem.labels.images);
  EXPECT_TRUE(totals_by_id() == in_order);
}

TEST_P(PairLoopIn, IsTheSameForAnyShareOfThePoints) {
  constexpr std::size_t kPoints = 240;
  const std::vector<Point> all = scattered(kPoints, 0, 4);
  const auto totals_by_id = [&](std::size_t ranks) {
    std::map<std::int64_t, std::array<double, 4>> totals;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      // A rank owns a slab, and has the other points as ghosts, at their owners' coordinates.
      Problem problem{.radius = 1.7, .cell = cube(4)};
      for (const bool is_owned : {true, false}) {
        for (std::size_t i = 0; i < kPoints; ++i) {
          if ((static_cast<std::size_t>(all[i][0] / 4 * ranks) == rank) != is_owned) continue;
          problem.points.push_back(all[i]);
          problem.labels.ids.push_back(static_cast<std::int64_t>(i));
        }
        if (is_owned) problem.owned = problem.points.size();
      }
      const Expectation expectation(problem, GetParam());
      const Findings found =
          PairProbe::make(problem, GetParam(), 8, 0.1)->step(problem, expectation);
      for (std::size_t i = 0; i < *problem.owned; ++i)
        totals[problem.labels.ids[i]] = found.totals[i];
    }
    return totals;
  };
  EXPECT_EQ(totals_by_id(1).size(), kPoints);
  EXPECT_TRUE(totals_by_id(3) == totals_by_id(1));
}

TEST_P(PairLoopIn, FollowsLeesEdwardsShearThroughItsFlips) {
  constexpr double kSide = 4;
  constexpr double kRate = 0.03;
  for (const bool wraps : {false, true}) {
    Problem problem{.points = scattered(60, 0, kSide), .radius = 1.3, .cell = cube(kSide)};
    Panel panel(problem, GetParam(), 0.5);
    double& tilt = (*problem.cell)[1][0];
    for (std::uint64_t step = 0; step < 60 && !HasFailure(); ++step) {
      panel.step(problem);
      tilt += kRate * kSide;
      if (tilt > kSide / 2) tilt -= kSide;
      shake(problem.points, 0.02, step);
      for (Point& p : problem.points) {
        p[0] += kRate * p[1];
        const double crossed = wraps ? std::floor(p[1] / kSide) : 0;
        p = {p[0] - crossed * tilt, p[1] - crossed * kSide, p[2]};
        if (wraps) p[0] -= kSide * std::floor(p[0] / kSide);
      }
    }
    EXPECT_LT(panel.rebuilds(), 25);
  }
}

TEST_P(PairLoopIn, IsAsAccurateInAHugeBox) {
  // Around a corner, and the middle, where a float could not tell the points apart.
  for (const double centre : {0.0, 5e6}) {
    const Problem problem{
        .points = scattered(100, centre - 2, centre + 2), .radius = 1, .cell = cube(1e7 + 0.1)};
    EXPECT_LT(Expectation(problem, GetParam()).bound, 1.3e-6);
    EXPECT_GT(Panel(problem, GetParam(), 0.3).step(problem), 200);
  }
}

// Across a face of a long box, the formula rounds by far more than the loop does.
TEST_P(PairLoopIn, DecidesTiesAlikeWithAndWithoutASkin) {
  for (const double side : {1e4, 1e13}) {
    Problem problem{.radius = 1, .cell = cube(side), .periodic = {true, false, false}};
    for (const Point& offset : scattered(100, -1, 1)) {
      const double x = side - 0.5 + 0.4 * offset[0];
      const double y = 3 * static_cast<double>(problem.points.size());
      const double z = 0.1 * offset[2];
      const double gap = std::sqrt(1 - z * z) + offset[1] * side * 0x1p-53;
      problem.points.push_back({x, y, 0});
      problem.points.push_back({x - side + gap, y, z});
    }
    const std::int64_t entries = Panel(problem, GetParam(), 0.5).step(problem);
    EXPECT_TRUE(entries > 0 && entries < 200) << entries;
  }
}

TEST_P(PairLoopIn, DecidesExactTiesAsTheFormulaDoes) {
  Problem problem{.radius = 2, .cell = cube(4), .table = {2}};
  for (int i = 0; i < 64; ++i)
    problem.points.push_back({1.0 * (i & 3), 1.0 * (i >> 2 & 3), 1.0 * (i >> 4)});
  problem.labels.types.resize(64);
  for (const Rule rule : {Rule::kRadius, Rule::kTypes, Rule::kSum, Rule::kMax, Rule::kOwn}) {
    problem.rule = rule;
    problem.labels.radii.assign(64, rule == Rule::kSum ? 1 : 2);
    for (const bool inclusive : {false, true}) {
      problem.inclusive = inclusive;
      EXPECT_EQ(Panel(problem, GetParam(), 0.5).step(problem), 64 * (inclusive ? 32 : 26));
    }
  }
}

TEST_P(PairLoopIn, FindsOnlyCoincidentPointsWithACutoffOfZero) {
  Problem problem{.points = {{0, 0, 0}, {0, 0, 0}, {1e-20, 0, 0}},
                  .inclusive = true,
                  .rule = Rule::kMax,
                  .labels = {.radii = {0, 0, 0}}};
  Panel panel(problem, GetParam(), 0.5);
  for (const double radius : {0.0, 1.0, 0.0}) {
    problem.labels.radii[2] = radius;
    EXPECT_EQ(panel.step(problem), radius > 0 ? 6 : 2);
  }
}

TEST_P(PairLoopIn, TakesAHugeSkinWhileRadiiShrinkAndGrow) {
  Problem problem{.points = scattered(40, 0, 3), .rule = Rule::kSum};
  // Where sites wrap around, for some of the radii.
  for (int power = 3; power < 16; ++power) problem.points.push_back({std::ldexp(1, power), 0, 0});
  problem.points.push_back({0, 0, 0});
  Panel panel(problem, GetParam(), 1e9);
  for (const double radius : {0.9, 0.8, 0.2, 0.01, 1e-3, 1e-5, 0.4, 3.0}) {
    problem.labels.radii.assign(problem.points.size(), radius);
    panel.step(problem);
  }
  EXPECT_LT(panel.rebuilds(), 8);
}

// An expansion brings no pair closer, but it can carry one to where sites wrap around.
TEST_P(PairLoopIn, LosesThePairsOfABoxThatExpands) {
  Problem problem{.points = {{0, 0, 0}}, .radius = 1.2, .cell = cube(1)};
  Panel panel(problem, GetParam(), 0.2);
  for (int power = 0; power < 16; ++power) {
    problem.cell = cube(std::ldexp(1, power));
    EXPECT_EQ(panel.step(problem), power == 0 ? 6 : 0);
  }
}

TEST_P(PairLoopIn, SeesAPointMoveToTheOrigin) {
  Problem problem{.points = {{0.5, 0, 0}}, .radius = 1, .queries = {{{9, 0, 0}}}};
  Panel panel(problem, GetParam(), 0.2);
  EXPECT_EQ(panel.step(problem), 0);
  problem.queries = {{{0, 0, 0}}};
  EXPECT_EQ(panel.step(problem), 1);
}

TEST_P(PairLoopIn, TakesAGridAsTheSecondSet) {
  Problem problem{.points = scattered(300, -6, 12),
                  .radius = 1.2,
                  .cell = cube(6),
                  .queries = scattered(100, 0, 6, 2)};
  const GridOptions options{.cell = Cell{6, 6, 6}};
  Grid grid(problem.points, options);
  Panel panel(problem, GetParam(), 0.5);
  for (std::uint64_t step = 0; step < 12; ++step) {
    EXPECT_GT(panel.step(problem, &grid), 500);
    shake(*problem.queries, 0.05, step);
    if (step < 6) continue;
    shake(problem.points, 0.05, step);
    grid.rebuild(problem.points, options);
  }
  EXPECT_LT(panel.rebuilds(), 6);
}

TEST_P(PairLoopIn, TakesOtherSetsFromStepToStep) {
  Problem problem{.radius = 1.5};
  Panel panel(problem, GetParam(), 0.3);
  std::mt19937_64 engine(1);
  const auto some_points = [&] {
    return scattered(std::array{0U, 1U, 17U, 70U}[engine() % 4], 0, 4);
  };
  for (int step = 0; step < 60; ++step) {
    problem.points = some_points();
    problem.queries = engine() % 2 == 0 ? std::optional(some_points()) : std::nullopt;
    problem.cell = engine() % 2 == 0 ? std::optional(cube(4)) : std::nullopt;
    panel.step(problem);
  }
}

TEST_P(PairLoopIn, DividesManyCoincidentPointsIntoBlocks) {
  const Problem problem{
      .points = scattered(3, 0, 1), .radius = 2, .queries = std::vector<Point>(20'001, {1, 1, 1})};
  EXPECT_EQ(Panel(problem, GetParam(), 0.3).step(problem), 3 * 20'001);
}

}  // namespace
}  // namespace nearcell::test
