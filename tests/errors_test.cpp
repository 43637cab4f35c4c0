// Bad input and limits.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<Point> cloud(std::size_t size) {
  return workloads::generate("uniform", size, 1).points;
}

/// Also checks that the failure empties the result and leaves the searcher usable.
template <class Error = InputError>
void expect_refusal(const Points& points, double radius, const WithinOptions& options,
                    const std::vector<std::string>& parts, const Settings& settings = {}) {
  const Problem good{cloud(20), 0.3};
  Searcher searcher(settings);
  Results results;
  expect_all_forms(searcher, results, good, brute_force(good));
  EXPECT_TRUE(
      fails_with<Error>([&] { searcher.within(points, radius, options, results.rows); }, parts));
  EXPECT_TRUE(
      fails_with<Error>([&] { searcher.within(points, radius, options, results.csr); }, parts));
  EXPECT_EQ(results.rows.size() + results.csr.size(), 0);
  expect_all_forms(searcher, results, good, brute_force(good));
}

TEST(Errors, NameTheFirstBadPoint) {
  for (const std::size_t size : {100, 20'000}) {
    for (const auto& [value, text] :
         {std::pair{kNan, "nan"}, {-kInfinity, "-inf"}, {2e100, "2e+100"}}) {
      std::vector<Point> points = cloud(size);
      points[57][1] = value;
      for (std::size_t i = 60; i < size; i += 2) points[i][0] = kNan;
      expect_refusal(points, 0.01, {}, {std::string("point 57 has y = ") + text});
      expect_refusal(cloud(9), 0.01, {.cell = Cell{1, 1, 1}, .queries = points}, {"query 57"});
    }
  }
}

TEST(Errors, RadiusOutOfRange) {
  for (const double radius : {-1.0, kNan, kInfinity, 1e101, 1e-101}) {
    expect_refusal(cloud(5), radius, {}, {"the radius is"});
  }
}

TEST(Errors, BadCells) {
  const auto points = cloud(5);
  expect_refusal(points, 1, {.periodic = true}, {"no cell"});
  expect_refusal(points, 1, {.cell = Cell{1, 0, 1}}, {"vector b", "zero"});
  expect_refusal(points, 1, {.cell = Cell{1, 1, kNan}}, {"vector c", "nan"});
  expect_refusal(points, 1, {.cell = Cell{1e101, 1, 1}}, {"vector a", "1e+101"});
  expect_refusal(points, 1, {.cell = Cell{1, 0, 0, 0, 1, 0, 1, 1, 1e-10}}, {"linearly dependent"});
  for (const Periodic& axes : {Periodic(true), Periodic(true, true, false)}) {
    expect_refusal(points, 1, {.cell = Cell{1, 2, 3, 2, 4, 6, 0, 0, 1}, .periodic = axes},
                   {"linearly dependent"});
  }
  EXPECT_TRUE(fails_with<InputError>([] { return Cell{1, 2, 3, 4, 5}; }, {"5 were given"}));
}

TEST(Errors, TooManyPeriods) {
  std::vector<Point> points = cloud(5);
  const WithinOptions unit{.cell = Cell{1, 1, 1}};
  expect_refusal(points, 2e9, unit, {"radius", "2^30"});
  for (const double far : {-2e9, 1e100}) {
    points[3][2] = far;
    expect_refusal(points, 0.1, unit, {"point 3", "vector c", "2^30"});
  }
  points[3][2] = 0x1p30;
  expect_refusal(points, 2, unit, {"32-bit shift"});
}

TEST(Errors, MismatchedShapes) {
  const auto points = cloud(8);
  const double* first = points[0].data();
  expect_refusal(points, 1, {.cell = Cell{1, 1}}, {"cell is 2-D", "points are 3-D"});
  expect_refusal(points, 1, {.cell = Cell{1, 1, 1}, .periodic = Periodic(true, false)},
                 {"2 flags"});
  expect_refusal(points, 1, {.queries = view(points, 2)}, {"queries are 2-D"});
  expect_refusal(points, 1, {.queries = points, .half = true}, {"half"});
  expect_refusal(Points::interleaved(first, 6, 4), 1, {}, {"6 x 4"});
  expect_refusal(Points::interleaved<double>(nullptr, 6), 1, {}, {"null"});
  expect_refusal(Points::strided(first, std::size_t{1} << 31, 3, 0), 1, {}, {"2147483648 points"});
}

TEST(Errors, BadSettings) {
  const auto expect = [](const Settings& settings, const std::vector<std::string>& parts) {
    EXPECT_TRUE(fails_with<InputError>([&] { return Searcher(settings); }, parts));
  };
  expect({.threads = -1}, {"threads is -1"});
  expect({.executor = "mpi"}, {"'mpi'", "serial"});
  expect({.executor = static_cast<Executor*>(nullptr)}, {"null"});
  expect({.simd = "mmx"}, {"'mmx'", "portable"});
}

template <class Error, class Call>
Error error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

TEST(Errors, CarryTheirLocationAndTheirLimit) {
  const std::vector<Point> good = cloud(20);
  std::vector<Point> bad = good;
  bad[13][1] = INFINITY;
  const auto location = [](const auto& call) {
    const ErrorLocation at = error_of<InputError>(call).location;
    return std::tuple(at.set, at.index, at.system, at.coordinate, at.in_cell);
  };
  const auto none = std::nullopt;
  EXPECT_TRUE(location([&] { within(bad, 1); }) ==
              std::tuple(PointSet::kPoints, 13U, none, INFINITY, false));
  EXPECT_TRUE(location([&] { nearest(good, 1, {.queries = bad}); }) ==
              std::tuple(PointSet::kQueries, 13U, none, INFINITY, false));
  EXPECT_TRUE(location([&] { within(good, 1, {.cell = Cell{1, 0, 1}}); }) ==
              std::tuple(none, none, none, none, true));
  CsrList list;
  const std::vector<std::int64_t> systems = {0, 5, 10, 20};
  EXPECT_TRUE(location([&] { Searcher().within({bad, systems}, 1, {}, list); }) ==
              std::tuple(PointSet::kPoints, 13U, 2U, INFINITY, false));

  const auto limit = [&](const Settings& settings) {
    const auto error = error_of<LimitError>([&] { within<CsrList>(good, 9, {}, settings); });
    return std::tuple(error.limit, error.needed, error.allowed);
  };
  EXPECT_TRUE(limit({.entry_limit = 300}) == std::tuple(Limit::kEntries, 380, 300));
  EXPECT_TRUE(limit({.memory_limit = 1000}) == std::tuple(Limit::kMemory, 380 * 4 + 20 * 8, 1000));
}

TEST(Errors, AnOptionOfAnotherKindOfSearch) {
  const auto points = cloud(5);
  expect_refusal(points, 1, {.max_distance = 1}, {"max_distance"});
  EXPECT_TRUE(fails_with<InputError>([&] { nearest(points, 1, {.half = true}); }, {"half"}));
  EXPECT_TRUE(fails_with<InputError>([&] { VerletList(1, 1, {.queries = points}); }, {"queries"}));
}

#ifndef NDEBUG
TEST(DebugBuildDeathTest, ChecksIndicesIntoResults) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const NeighborList list = within(cloud(5), 9);
  EXPECT_DEATH(static_cast<void>(list.shifts(0)[0]), "no shifts");
  EXPECT_DEATH(static_cast<void>(list[5]), "size");
}
#endif

TEST(Limits, AResultLargerThanMemoryIsRefusedWithItsSize) {
  expect_refusal<LimitError>(cloud(1'000'000), 2, {}, {"about 4 TB", "memory limit"});
}

TEST(Limits, AWrongUnitIsRefused) {
  const auto points = cloud(1000);
  const WithinOptions unit{.cell = Cell{1, 1, 1}};
  expect_refusal<LimitError>(points, 1e6, unit, {"e+24 entries", "unit"});
  EXPECT_TRUE(fails_with<LimitError>([&] { within<Summary>(points, 1e6, unit); }, {"entry limit"}));
  // Thin along two axes only, where the sphere's volume over the cell's would be far too low.
  const WithinOptions needle{.cell = Cell{1e-7, 1e-7, 1e9}};
  EXPECT_TRUE(
      fails_with<LimitError>([&] { within<Summary>(cloud(1), 1, needle); }, {"e+14 entries"}));
}

TEST(Limits, AreExactWhereCountingIsQuick) {
  for (const char* kind : {"liquid", "plummer"}) {
    const auto set = workloads::generate(kind, 30'000, 1);
    const WithinOptions options{.cell = set.cell, .half = true};
    const std::uint64_t entries = within(set.points, set.radius, options).entries();
    const std::uint64_t bytes = 4 * entries + 16 * set.points.size();
    const Settings enough{.memory_limit = bytes, .entry_limit = entries};
    EXPECT_EQ(within(set.points, set.radius, options, enough).entries(), entries);
    EXPECT_TRUE(fails_with<LimitError>(
        [&] { within(set.points, set.radius, options, {.memory_limit = bytes - 1}); },
        {"about", "memory limit"}));
    expect_refusal<LimitError>(set.points, set.radius, options, {"entry limit"},
                               {.entry_limit = entries - 1});
  }
}

// One query in 100,000 has all the entries.
TEST(Limits, HoldWhenSamplingMissesAClump) {
  std::vector<Point> queries = cloud(100'000);
  queries[777] = {5, 5, 5};
  const std::vector<Point> points(5000, queries[777]);
  expect_refusal<LimitError>(points, 1, {.queries = queries}, {"at least", "entry limit"},
                             {.entry_limit = 4000});
}

}  // namespace
}  // namespace nearcell::test
