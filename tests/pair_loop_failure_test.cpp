// What a pair loop refuses, that it is usable after any failure, and that it stops allocating.
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cmath>
#include <numeric>

#include "support/allocations.hpp"
#include "support/fickle_executor.hpp"
#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

using Loop = PairLoop<float>;
using Numbers = std::span<double>;

/// A weight that the function takes as its cue to throw.
constexpr double kPoison = -1;

double weigh(Loop& loop, std::span<const double> weights, std::span<const double> table,
             Numbers out) {
  double total = 0;
  loop.run(
      [](auto pair, auto weight, float factor, float& own, float& all) {
        if (weight.j == kPoison) throw std::domain_error("the host's own error");
        all = own = weight.j * factor * pair.r2;
      },
      input(weights), by_type_pair(table), output(out), sum(total));
  return total;
}

/// Enough points for several workers, with every attribute.
struct Liquid : workloads::Workload {
  explicit Liquid(std::size_t size = 2100)
      : Workload(workloads::generate("liquid", size, 1)),
        types(size),
        ids(size),
        images(size),
        radii(size, 0.6),
        weights(size, 2),
        out(size) {
    std::iota(ids.rbegin(), ids.rend(), 0);
    for (std::size_t i = 0; i < size; i += 3) types[i] = 1;
  }

  [[nodiscard]] Points labelled() const {
    return Points(points).with_types(types).with_radii(radii).with_ids(ids).with_images(images);
  }
  double pass(Loop& loop) { return weigh(loop, weights, table, out); }
  double step(Loop& loop) {
    loop.update(labelled(), {.cell = cell});
    return pass(loop);
  }

  std::vector<std::int32_t> types;
  std::vector<std::int64_t> ids;
  std::vector<Shift> images;
  std::vector<double> radii;
  std::vector<double> weights;
  std::vector<double> out;
  std::vector<double> table = {1, 2, 3, 4};
};

/// Each test ends with a step that must give what the first gave.
class PairLoopErrors : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_GT(first, 0);
    EXPECT_EQ(Liquid().step(loop), first);
  }

  void expect_refused(const std::function<void()>& call, const std::vector<std::string>& parts) {
    EXPECT_TRUE(fails_with<InputError>(call, parts));
  }
  void expect_step_refused(const std::vector<std::string>& parts) {
    expect_refused([&] { liquid.step(loop); }, parts);
    liquid = Liquid();
    EXPECT_EQ(liquid.step(loop), first);
  }

  ThreadExecutor executor{3};
  Liquid liquid;
  Loop loop{Cutoff::sum_of_radii(), 0.3, {}, {.executor = &executor}};
  double first = liquid.step(loop);
};

TEST_F(PairLoopErrors, NameAnInvalidPoint) {
  for (const double coordinate : {double{NAN}, double{INFINITY}, 1e200}) {
    liquid.points[2050][1] = coordinate;
    expect_step_refused({"point 2050"});
  }
  for (const double radius : {double{NAN}, double{INFINITY}, -1.0}) {
    liquid.radii[7] = radius;
    expect_step_refused({"the radius of point 7"});
  }
  liquid.radii[7] = 1e20;
  expect_step_refused({"2e+20", "in float"});
  liquid.radii.pop_back();
  expect_step_refused({"2099", "2100"});
}

TEST_F(PairLoopErrors, LeaveNoListToRunOn) {
  liquid.points[0][0] = NAN;
  expect_refused([&] { liquid.step(loop); }, {"point 0", "nan"});
  expect_refused([&] { liquid.pass(loop); }, {"must follow an update"});
  Loop fresh(1, 0);
  expect_refused([&] { liquid.pass(fresh); }, {"must follow an update"});
}

TEST_F(PairLoopErrors, NameAnArrayOfTheWrongLength) {
  liquid.weights.pop_back();
  expect_step_refused({"an input has 2099", "2100 points"});
  liquid.out.push_back(0);
  expect_step_refused({"an output has 2101", "2100 points"});
  liquid.table.pop_back();
  expect_step_refused({"square", "3 elements"});
}

TEST_F(PairLoopErrors, NameInputsThatDoNotSuitTheSets) {
  const auto run_with_two = [&](std::size_t size) {
    loop.run([](auto, auto) {}, input(liquid.weights, std::vector<double>(size)));
  };
  expect_refused([&] { run_with_two(2100); }, {"no second set"});
  const Liquid walls(30);
  loop.update(liquid.labelled(), walls.labelled());
  expect_refused([&] { liquid.pass(loop); }, {"an array for each set"});
  expect_refused([&] { run_with_two(31); }, {"31 elements", "30 points"});
}

TEST_F(PairLoopErrors, NameATypeOutsideTheTable) {
  for (const std::int32_t type : {2, -1}) {
    liquid.types[2099] = type;
    expect_step_refused({"type " + std::to_string(type), "2 x 2"});
  }
  loop.update(Points(liquid.points).with_radii(liquid.radii));
  expect_refused([&] { liquid.pass(loop); }, {"needs the points to have types"});

  Loop by_type(Cutoff::by_type(std::array{1.0, 1.0, 1.0, 1.0}), 0.3);
  const double before = liquid.step(by_type);
  liquid.types[4] = 2;
  expect_refused([&] { liquid.step(by_type); }, {"point 4", "type 2"});
  EXPECT_EQ(Liquid().step(by_type), before);
}

TEST_F(PairLoopErrors, NameWhatNoLoopCanDo) {
  expect_refused([] { Loop(1, -0.1); }, {"the skin is -0.1"});
  expect_refused([] { Loop(NAN, 0); }, {"the radius"});
  expect_refused([] { Loop(1, 0, {.half = true}); }, {"no half list"});
  expect_refused([] { Loop(1, 0, {.shifts = true}); }, {"shifts"});
  Loop plain(1, 0);
  plain.update(liquid.points);
  for (const double cutoff : {1.5, -1.0, double{NAN}})
    expect_refused([&] { plain.run(cutoff, [](auto) {}); }, {"the cutoff of a pass is"});
}

TEST_F(PairLoopErrors, RefuseAnOutputThatThePassReads) {
  std::vector<double> memory(4200, 2);
  const auto from = [&](std::size_t start) { return Numbers(&memory[start], 2100); };
  for (const auto& [in, out] : {std::pair{0, 0}, {0, 2099}, {2099, 0}})
    expect_refused([&, in = in, out = out] { weigh(loop, from(in), liquid.table, from(out)); },
                   {"overlaps an input"});
  expect_refused([&] { weigh(loop, liquid.weights, from(9).first(4), from(0)); },
                 {"overlaps an input"});
  expect_refused([&] { weigh(loop, liquid.weights, liquid.table, liquid.radii); },
                 {"overlaps the array of radii"});
  EXPECT_EQ(weigh(loop, from(0), liquid.table, from(2100)), first);

  // These interleave, but share nothing.
  Eigen::Matrix2Xd fields = Eigen::Matrix2Xd::Ones(2, 2100);
  const auto spread = [](auto, auto in, auto& out) { out = in.j; };
  loop.run(spread, input(fields.row(0)), output(fields.row(1)));
  EXPECT_GT(fields.row(1).sum(), 2 * 2100);
}

TEST_F(PairLoopErrors, PassOnWhatTheHostThrows) {
  liquid.weights[1000] = kPoison;
  EXPECT_TRUE(fails_with<std::domain_error>([&] { liquid.pass(loop); }, {"the host's own"}));
  EXPECT_THROW(loop.for_each(20'000, [](std::size_t) { throw 1; }), int);
  liquid.weights[1000] = 2;
  EXPECT_EQ(liquid.pass(loop), first);
}

TEST(PairLoopFailure, StopsWheneverItIsAsked) {
  Liquid liquid;
  std::int64_t checks_left = -1;
  FickleExecutor executor;
  executor.spread = true;
  Loop loop(1.2, 0, {}, {.executor = &executor, .should_stop = [&] { return checks_left-- == 0; }});
  const double expected = liquid.step(loop);
  const std::int64_t checks = -1 - checks_left;
  ASSERT_GT(checks, 10);
  for (std::int64_t n = 0; n < checks; n += 1 + checks / 40) {
    loop.update(Points());
    checks_left = n;
    EXPECT_THROW(liquid.step(loop), Stopped) << n;
    EXPECT_EQ(liquid.step(loop), expected) << n;
  }
  checks_left = 0;
  EXPECT_THROW(liquid.pass(loop), Stopped);
  EXPECT_EQ(liquid.pass(loop), expected);
}

TEST(PairLoopFailure, SurvivesTheFailureOfEachAllocation) {
  std::array liquids = {Liquid(20), Liquid()};
  const SearchOptions options{.exclusions = Exclusions(std::array<Exclusions::Pair, 1>{{{0, 1}}})};
  // Takes each step, again if it fails. Returns the totals, and the number of failures.
  const auto attempt = [&] {
    FickleExecutor executor;
    executor.spread = true;
    std::optional<Loop> loop;
    std::array<double, 2> totals{};
    int failures = 0;
    for (std::size_t step = 0; step < totals.size();) {
      try {
        if (!loop)
          loop.emplace(Cutoff::sum_of_radii(), 0.1, options, Settings{.executor = &executor});
        totals[step] = liquids[step].step(*loop);
        ++step;
      } catch (const std::bad_alloc&) {
        ++failures;
      }
    }
    return std::pair(totals, failures);
  };
  const auto expected = attempt().first;  // The first search of a process reads its memory limit.
  const std::int64_t start = allocation_count();
  attempt();
  const std::int64_t allocations = allocation_count() - start;
  ASSERT_GT(allocations, 5);
  for (std::int64_t n = 0; n < allocations && !HasFailure(); ++n) {
    const std::int64_t live = live_allocations();
    fail_allocations(allocation_count() + n, 1);
    const auto found = attempt();
    fail_allocations(0, 0);
    EXPECT_EQ(live_allocations(), live) << "after allocation " << n;
    EXPECT_EQ(found, std::pair(expected, 1)) << "after allocation " << n;
  }
}

TEST(PairLoopAllocations, StopAfterTheFirstStep) {
  FickleExecutor fickle;
  std::vector<Settings> machines = {{.executor = &fickle}};
  for (const std::string_view name : executor_names())
    machines.push_back({.executor = std::string(name)});
  for (const std::size_t size : {20, 9000}) {
    for (const Settings& settings : machines) {
      Liquid liquid(size);
      Loop loop(Cutoff::sum_of_radii(), 0.1, {}, settings);
      fickle.spread = false;
      liquid.step(loop);
      fickle.spread = true;

      const std::int64_t before = allocation_count();
      for (int step = 0; step < 12; ++step) {
        loop.for_each(size, [&](std::size_t i) { liquid.points[i][i % 3] += 0.02; });
        liquid.step(loop);
      }
      EXPECT_EQ(allocation_count() - before, 0) << size << " on " << &settings - machines.data();
      EXPECT_TRUE(loop.rebuilds() > 2 && loop.rebuilds() < 12) << loop.rebuilds();
    }
  }
}

}  // namespace
}  // namespace nearcell::test
