#include <gtest/gtest.h>

#include <cmath>

#include "support/harness.hpp"
#include "support/random_batch.hpp"

namespace nearcell::test {
namespace {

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
