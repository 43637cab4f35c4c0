#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

namespace nearcell::test {
namespace {

/// Random systems that share their options, as one batch and as the rows that it must give.
class Systems {
 public:
  Systems(std::uint64_t seed, const std::vector<std::size_t>& sizes) {
    std::mt19937_64 engine(seed);
    all_ = {.radius = 1.3, .dimension = seed % 3 == 0 ? 2U : 3U, .half = seed % 4 == 1};
    if (seed % 4 == 2) all_.queries.emplace();
    if (seed % 2 == 1) all_.rule = Rule::kMax;
    for (const std::size_t size : sizes) {
      Problem system;
      do {
        system = random_problem(engine(), size);
      } while (system.dimension != all_.dimension || system.radius > 10 || system.radius < 0.3);
      add(system, engine);
    }
  }

  void check(Searcher& searcher) const {
    const Batch batch = {points_of(all_), offsets_, cells_, periodic_,
                         all_.queries ? std::span(query_offsets_) : Batch().query_systems};
    CsrList list;
    searcher.within(batch, cutoff_of(all_), options_of(all_, true), list);
    EXPECT_TRUE(same_rows(to_rows(list), within_));
    NearestList near;
    searcher.nearest(batch, 3, nearest_options_of(all_, 4), near);
    EXPECT_TRUE(same_rows(to_rows(near), nearest_));
  }

 private:
  void add(const Problem& drawn, std::mt19937_64& engine) {
    Problem system = {.points = drawn.points,
                      .radius = all_.radius,
                      .cell = drawn.cell.value_or(Matrix{}),
                      .periodic = drawn.cell ? drawn.periodic : std::array<bool, 3>{},
                      .dimension = all_.dimension,
                      .half = all_.half,
                      .rule = all_.rule,
                      .first_number = static_cast<std::int32_t>(all_.points.size())};
    if (all_.queries) system.queries = drawn.queries.value_or(drawn.points);
    for (std::size_t i = 0; i < system.points.size(); ++i)
      system.labels.radii.push_back(engine() % 2 == 0 ? 1.3 : 0.2);
    const auto append = [](auto& to, const auto& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    append(within_, brute_force(system));
    append(nearest_, brute_force_nearest(system, 3, 4));
    append(all_.points, system.points);
    append(all_.labels.radii, system.labels.radii);
    if (all_.queries) append(*all_.queries, *system.queries);
    offsets_.push_back(std::ssize(all_.points));
    query_offsets_.push_back(std::ssize(within_));
    cells_.push_back(*options_of(system, false).cell);
    periodic_.push_back(*options_of(system, false).periodic);
  }

  Problem all_;
  std::vector<std::int64_t> offsets_ = {0};
  std::vector<std::int64_t> query_offsets_ = {0};
  std::vector<Cell> cells_;
  std::vector<Periodic> periodic_;
  Rows within_;
  Rows nearest_;
};

TEST(Batch, EqualsItsSystemsOneByOne) {
  const EveryMachine every;
  for (std::uint64_t seed = first_seed(0); seed < first_seed(0) + 4; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<std::size_t> sizes(60);
    for (std::size_t s = 0; s < sizes.size(); ++s) sizes[s] = s * s % 59;
    sizes[seed % 60] = seed % 2 == 0 ? 400 : 2300;
    const Systems systems(seed, sizes);
    for (const auto& [name, settings] : every.settings) {
      SCOPED_TRACE(name);
      Searcher searcher(settings);
      systems.check(searcher);
      Systems(seed, {}).check(searcher);
    }
  }
}

TEST(Batch, JoinsNoTwoSystems) {
  const std::vector<Point> points = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0}, {1, 0, 0}};
  const std::vector<std::int64_t> offsets = {0, 2, 4};
  CsrList list;
  Searcher searcher;
  searcher.within({points, offsets}, 1.5, {.cell = Cell{9, 9, 9}}, list);
  EXPECT_TRUE(std::ranges::equal(list.indices(), std::array{1, 0, 3, 2}));
  const Exclusions bonds(std::vector<Exclusions::Pair>{{2, 3}, {1, 2}});
  searcher.within({points, offsets}, 1.5, {.exclusions = bonds}, list);
  EXPECT_TRUE(std::ranges::equal(list.indices(), std::array{1, 0}));
}

TEST(Batch, ErrorsNameTheFirstSystemAtFault) {
  std::vector<Point> points(4000, Point{});
  std::vector<std::int64_t> offsets;
  for (std::int64_t first = 0; first <= 4000; first += 40) offsets.push_back(first);
  std::vector<Cell> cells(100, Cell{5, 5, 5});
  Searcher searcher({.memory_limit = 500'000});
  CsrList list;
  const auto search = [&] { searcher.within({points, offsets, cells}, 1, {}, list); };
  EXPECT_TRUE(fails_with<LimitError>(search, {"656 kB", "memory limit is 500 kB"}));
  Searcher({.memory_limit = 700'000}).within({points, offsets, cells}, 1, {}, list);
  EXPECT_EQ(list.entries(), 4000 * 39);
  points[1000][1] = points[3000][1] = NAN;
  EXPECT_TRUE(fails_with<InputError>(search, {"system 25: point 1000 has y = nan"}));
  cells[7] = Cell{5, 0, 5};
  EXPECT_TRUE(fails_with<InputError>(search, {"system 7: cell vector b"}));
  cells.pop_back();
  EXPECT_TRUE(fails_with<InputError>(search, {"100 systems, but cells for 99"}));
  offsets[3] = 0;
  EXPECT_TRUE(fails_with<InputError>(search, {"system 2", "from 80 to 0"}));
  offsets.pop_back();
  EXPECT_TRUE(fails_with<InputError>(search, {"to 3960", "to 4000"}));
  EXPECT_EQ(list.size(), 0);
}

}  // namespace
}  // namespace nearcell::test
