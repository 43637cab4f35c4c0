#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/random_motion.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

TEST(Verlet, CorrectsTheShiftOfAPointThatWraps) {
  std::vector<Point> points = {{0.5, 0, 0}, {9.95, 0, 0}};
  const Space space{.cell = Cell{10, 10, 10}};
  VerletList verlet(1, 0.5, {.shifts = true, .distances = true});
  EXPECT_EQ(verlet.update(points, space).shifts(1)[0], (Shift{1, 0, 0}));
  points[1][0] = 0.02;
  const NeighborList& list = verlet.update(points, space);
  EXPECT_EQ(list.shifts(1)[0], (Shift{0, 0, 0}));
  EXPECT_EQ(list.distances(1)[0], 0.48);
  EXPECT_EQ(verlet.rebuilds(), 1);
}

TEST(Verlet, SeesTheBoxShrink) {
  const std::vector<Point> points = {{1, 0, 0}, {9, 0, 0}};
  VerletList verlet(1, 0.3);
  EXPECT_EQ(verlet.update(points, {.cell = Cell{10, 10, 10}}).entries(), 0);
  EXPECT_EQ(verlet.update(points, {.cell = Cell{8.5, 10, 10}}).entries(), 2);

  // No point moves at all here. Only its far images do.
  const std::vector<Point> origin = {{0, 0, 0}};
  VerletList far(5, 0.3);
  const Periodic along_x(true, false, false);
  EXPECT_EQ(far.update(origin, {Cell{1.07, 1, 1}, along_x}).entries(), 8);
  EXPECT_EQ(far.update(origin, {Cell{0.99, 1, 1}, along_x}).entries(), 10);
}

TEST(Verlet, RebuildsOnlyWhenTheSkinMayBeUsedUp) {
  std::vector<Point> points = {{0, 0, 0}, {3, 0, 0}, {6, 0, 0}};
  VerletList verlet(1, 0.5);
  EXPECT_TRUE(verlet.needs_rebuild(points));
  EXPECT_EQ(verlet.rebuilds(), 0);
  verlet.rebuild(points);
  points[0][1] = 0.4;
  points[1][1] = 0.09;
  EXPECT_FALSE(verlet.needs_rebuild(points));
  points[2][1] = 0.11;
  EXPECT_TRUE(verlet.needs_rebuild(points));
  verlet.update(points);
  points.pop_back();
  EXPECT_EQ(verlet.update(points).size(), 2);
  verlet.update(points, {.cell = Cell{50, 50, 50}});
  verlet.update(points, {.cell = Cell{50.1, 50, 50}});
  EXPECT_EQ(verlet.rebuilds(), 4);

  VerletList no_skin(1, 0);
  no_skin.update(points);
  no_skin.update(points);
  EXPECT_EQ(no_skin.rebuilds(), 1);
}

TEST(Verlet, FollowsAnExclusionToItsNewNearestImage) {
  std::vector<Point> points = {{0, 0, 0}, {1.45, 0, 0}};
  const Space space = {Cell{3, 1, 1}, Periodic(true, false, false)};
  VerletList verlet(
      2, 1, {.exclusions = Exclusions(std::vector<Exclusions::Pair>{{0, 1}}), .shifts = true});
  EXPECT_EQ(verlet.update(points, space).shifts(0)[0], (Shift{-1, 0, 0}));
  points[1][0] = 1.55;
  EXPECT_EQ(verlet.update(points, space).shifts(0)[0], (Shift{0, 0, 0}));
}

// The host's ghosts lie along y, and shear tilts them from one side of that axis to the other.
TEST(Verlet, KeepsTheSameMirrorGhostAsASearch) {
  std::vector<Point> points = {{0, 0, 0}, {0.01, 1, 0}, {-0.01, -1, 0}};
  const std::vector<std::int64_t> ids = {7, 7, 7};
  const Points with_ghosts = Points(points).with_ids(ids).with_owned(1);
  VerletList verlet(1.2, 0.5, {.half_by_id = true});
  EXPECT_TRUE(std::ranges::equal(verlet.update(with_ghosts)[0], std::array{1}));
  for (Point& point : points) point[0] += 0.02;
  verlet.update(with_ghosts);
  EXPECT_EQ(verlet.rebuilds(), 1);

  std::swap(points[1][0], points[2][0]);
  EXPECT_TRUE(std::ranges::equal(within(with_ghosts, 1.2, {.half_by_id = true})[0], std::array{2}));
  EXPECT_TRUE(std::ranges::equal(verlet.update(with_ghosts)[0], std::array{2}));
}

TEST(Verlet, KeepsTheSameMirrorGhostOnceTheHostHasWrappedIt) {
  std::vector<Point> points = {{0.5, 0, 0}, {0.5, 1, 0}};
  const std::vector<std::int64_t> ids = {7, 7};
  const std::vector<Shift> images = {{0, 0, 0}, {0, 1, 0}};
  const Points with_ghost = Points(points).with_ids(ids).with_images(images).with_owned(1);
  const SearchOptions options = {.cell = Cell{10, 10, 10}, .half_by_id = true};
  VerletList verlet(1.2, 0.5, options);
  EXPECT_EQ(verlet.update(with_ghost)[0].size(), 1);
  points[1][0] += 10;
  EXPECT_EQ(within(with_ghost, 1.2, options)[0].size(), 0);
  EXPECT_EQ(verlet.update(with_ghost)[0].size(), 0);
}

TEST(Verlet, StartsAfreshAfterAnError) {
  std::vector<Point> points = {{0, 0, 0}, {1, 0, 0}};
  VerletList verlet(1, 0.5);
  verlet.update(points);
  points[1][2] = NAN;
  EXPECT_TRUE(fails_with<InputError>([&] { verlet.update(points); }, {"point 1", "nan"}));
  EXPECT_EQ(verlet.padded().size(), 0);
  points[1][2] = 0;
  EXPECT_EQ(verlet.update(points).entries(), 2);
  const NeighborList taken = std::move(verlet.padded());
  EXPECT_EQ(verlet.update(points).entries(), taken.entries());
  EXPECT_TRUE(fails_with<InputError>([] { VerletList(1, -0.1); }, {"the skin is -0.1"}));
  EXPECT_TRUE(fails_with<InputError>([] { VerletList(NAN, 0.1); }, {"the radius"}));
}

TEST(Verlet, IsTheSameOnEveryMachine) {
  std::optional<std::pair<std::uint64_t, std::uint64_t>> first;
  const EveryMachine every;
  for (const auto& [name, settings] : every.settings) {
    auto set = workloads::generate("liquid", 9000, 1);
    const double side = set.cell->vectors()[0][0];
    std::mt19937 engine(1);
    std::normal_distribution step(0.0, 0.015);
    VerletList verlet(1.5, 0.3, {.half = true, .shifts = true}, settings);
    std::uint64_t digests = 0;
    for (int steps = 0; steps < 12; ++steps) {
      for (double& x : std::span(set.points[0].data(), 3 * set.points.size()))
        x = std::fmod(x + step(engine) + side, side);
      digests += digest(verlet.update(set.points, {.cell = set.cell}));
    }
    first = first.value_or(std::pair(digests, verlet.rebuilds()));
    EXPECT_EQ(std::pair(digests, verlet.rebuilds()), first) << name;
  }
  EXPECT_TRUE(first->second > 1 && first->second < 5) << first->second;
}

class VerletProperty : public ::testing::TestWithParam<int> {};

TEST_P(VerletProperty, NeverMissesAPair) {
  std::uint64_t kept = 0;
  for (std::uint64_t k = 0; k < 150 && !HasFailure(); ++k) {
    const std::uint64_t seed = first_seed(GetParam()) + k;
    SCOPED_TRACE(seed);
    kept += check_verlet(random_problem(seed, k % 50 == 49 ? 600 : k % 80), seed, 0.3,
                         {.simd = std::string(simd_names()[k % simd_names().size()])});
  }
  EXPECT_GT(kept, 300);
}

INSTANTIATE_TEST_SUITE_P(Batch, VerletProperty, ::testing::Range(0, 2));

}  // namespace
}  // namespace nearcell::test
