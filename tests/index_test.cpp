// The order and the tree that the counting sort makes.
#include "index/index.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "base/exact_sum.hpp"
#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

struct Built {
  Built(const Problem& problem, int threads, const kernels::Kernels& kernels)
      : executor(threads), team({.executor = &executor}) {
    const WithinOptions options = options_of(problem, false);
    lattice = Lattice({options.cell, options.periodic}, problem.dimension);
    team.assemble(SIZE_MAX);
    index.build(view(problem.points, problem.dimension), kPointsName, lattice, {}, kernels, team);
  }

  [[nodiscard]] std::vector<std::uint32_t> order() const {
    return {index.order(), index.order() + index.size()};
  }

  ThreadExecutor executor;
  Team team;
  Lattice lattice;
  Index index;
};

TEST(Index, OrderDependsOnNeitherThreadsNorTarget) {
  const auto targets = kernels::usable_kernels();
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Problem problem = random_problem(seed, 30'000);
    std::vector<std::uint32_t> order = Built(problem, 1, *targets.front()).order();
    for (const kernels::Kernels* target : targets)
      EXPECT_EQ(Built(problem, 7, *target).order(), order) << seed;

    std::vector<std::uint32_t> all(problem.points.size());
    std::ranges::iota(all, 0);
    std::ranges::sort(order);
    EXPECT_EQ(order, all);
  }
}

TEST(Index, LeavesAreSmallAndBoundTheirPoints) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Built built(random_problem(seed, 30'000), 3, *kernels::usable_kernels().front());
    std::uint32_t next = 0;
    cut(built.index.root(), 0, [&](const Node& leaf) {
      EXPECT_EQ(leaf.begin, std::exchange(next, leaf.end));
      EXPECT_LE(leaf.size(), Index::kMaxLeaf);
      for (std::size_t position = leaf.begin; position < leaf.end; ++position) {
        const Vec3 point = built.index.wrapped(position);
        EXPECT_EQ(squared_gap(leaf.box, {point, point}), 0);
      }
    });
    EXPECT_EQ(next, 30'000);
  }
}

// Equal points always share a cell, so a stable sort keeps them in the caller's order.
TEST(Index, SortsStablyInMortonOrder) {
  Problem problem;
  for (int i = 0; i < 8 * 1000; ++i)
    problem.points.push_back({(i & 4) * 0.25, (i & 2) * 0.5, (i & 1) * 1.0});
  const auto order = Built(problem, 7, *kernels::usable_kernels().front()).order();
  for (std::size_t k = 0; k < order.size(); ++k) ASSERT_EQ(order[k], k / 1000 + k % 1000 * 8);
}

TEST(ExactSum, LosesNothing) {
  ExactSum small;
  ExactSum total;
  for (int k = 0; k < 1 << 12; ++k) small.add(0x1p-60);
  total.add(1.0);
  total.add(small);
  EXPECT_EQ(total.value(), 1 + 0x1p-48);

  ExactSum extremes;
  extremes.add(0x1p-1074);
  extremes.add(0x1p-1022);
  EXPECT_EQ(extremes.value(), 0x1p-1022 + 0x1p-1074);
  extremes.add(0x1p1023);
  EXPECT_EQ(extremes.value(), 0x1p1023);
}

}  // namespace
}  // namespace nearcell::test
