// A program of its own, because it replaces operator new.
#include <gtest/gtest.h>

#include <random>

#include "support/allocations.hpp"
#include "support/fickle_executor.hpp"
#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

template <class Result>
class Allocations : public ::testing::Test {};

using ResultTypes = ::testing::Types<NeighborList, CsrList, NeighborCounts, Summary>;
TYPED_TEST_SUITE(Allocations, ResultTypes, );

TYPED_TEST(Allocations, StopAfterTheFirstSearchWhilePointsMove) {
  FickleExecutor fickle;
  std::vector<Settings> machines = {{.executor = &fickle}};
  for (const std::string_view name : executor_names())
    machines.push_back({.executor = std::string(name)});
  std::mt19937 engine(1);
  std::normal_distribution step(0.0, 0.002);
  for (const auto& [kind, size] :
       {std::pair{"crystal", 16}, {"water", 3000}, {"liquid", 32'000}, {"plummer", 50'000}}) {
    for (const Settings& settings : machines) {
      auto set = workloads::generate(kind, size, 1);
      const bool outputs = size < 10'000;
      const WithinOptions options{
          .cell = set.cell, .shifts = true, .distances = outputs, .vectors = outputs};
      Searcher searcher(settings);
      TypeParam result;
      fickle.spread = false;
      searcher.within(set.points, set.radius, options, result);
      fickle.spread = true;

      const std::int64_t before = allocation_count();
      for (int steps = 0; steps < 6; ++steps) {
        for (Point& point : set.points) point[engine() % 3] += step(engine) * set.radius;
        searcher.within(set.points, set.radius, options, result);
      }
      EXPECT_EQ(allocation_count() - before, 0) << kind << " on " << &settings - machines.data();
    }
  }
}

TEST(VerletRowsAllocations, StopAfterTheFirstRebuild) {
  auto set = workloads::generate("liquid", 8000, 1);
  VerletRows rows(1.5, 0.1, {.cell = set.cell, .half = true}, {.pad_to = 8, .history = true});
  rows.update(set.points);
  std::vector<double> field(2 * rows.sites());
  std::mt19937 engine(1);
  std::normal_distribution step(0.0, 0.012);

  const std::int64_t before = allocation_count();
  for (int steps = 0; steps < 8; ++steps) {
    for (Point& point : set.points) point[engine() % 3] += step(engine);
    rows.update(set.points);
    rows.extend(std::span(field).first(rows.sites()));
    rows.fold(std::span(field).first(rows.sites()));
  }
  EXPECT_EQ(allocation_count() - before, 0);
  EXPECT_GT(rows.rebuilds(), 2);
}

TEST(RuleAllocations, StopAfterTheFirstRebuild) {
  auto set = workloads::generate("liquid", 20'000, 1);
  std::vector<double> radii(set.points.size(), 0.6);
  std::vector<std::int64_t> ids;
  std::vector<Exclusions::Pair> bonds;
  for (std::int64_t i = 0; i < 20'000; ++i) {
    ids.push_back(3 * i);
    bonds.push_back({3 * i, 3 * i + 3});
    if (i % 500 == 0) radii[i] = 4;
  }
  const Points points = Points(set.points).with_radii(radii).with_ids(ids).with_owned(15'000);
  VerletList verlet(Cutoff::sum_of_radii(), 0.1,
                    {.half_by_id = true, .exclusions = Exclusions(bonds), .distances = true});
  verlet.update(points, {.cell = set.cell});
  verlet.update(points, {.cell = set.cell});
  std::mt19937 engine(1);
  std::normal_distribution step(0.0, 0.01);
  const std::int64_t before = allocation_count();
  for (int steps = 0; steps < 10; ++steps) {
    for (Point& point : set.points) point[engine() % 3] += step(engine);
    verlet.update(points, {.cell = set.cell});
  }
  EXPECT_EQ(allocation_count() - before, 0);
  EXPECT_GT(verlet.rebuilds(), 2);
}

TEST(GridAllocations, StopAfterTheFirstStep) {
  std::mt19937 engine(1);
  std::normal_distribution step(0.0, 0.002);
  for (const char* kind : {"liquid", "flock", "surface"}) {
    auto set = workloads::generate(kind, 20'000, 1);
    Grid grid;
    GridQuery query(grid);
    Searcher searcher;
    NearestList list;
    std::int64_t before = 0;
    for (int steps = 0; steps < 5; ++steps) {
      for (Point& point : set.points) point[engine() % 3] += step(engine) * set.radius;
      grid.rebuild(set.points, {.cell = set.cell, .radius = set.radius});
      searcher.nearest(grid, 9, {}, list);
      searcher.nearest(set.points, 9, {.cell = set.cell}, list);
      for (const Point& p : std::span(set.points).first(3000)) {
        query.within(p, set.radius);
        query.nearest(p, 7);
        query.in_box(p, {p[0] + set.radius, p[1] + set.radius, p[2] + set.radius});
      }
      if (steps == 0) before = allocation_count();
    }
    EXPECT_EQ(allocation_count() - before, 0) << kind;
  }
}

}  // namespace
}  // namespace nearcell::test
