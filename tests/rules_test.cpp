// Cutoff rules, ghosts, exclusions, and the visitor.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

Matrix cube(double side) { return {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}}; }

TEST(Radii, FindTheImageThatOnlyTheLargerReaches) {
  Problem problem{.points = {{1, 0, 0}, {14, 0, 0}}, .cell = cube(20), .rule = Rule::kMax};
  problem.labels.radii = {1, 9};
  Rows rows = checked(problem);
  ASSERT_EQ(count_entries(rows), 2);
  EXPECT_EQ(rows[0][0].distance, 7);

  problem.points[1][0] = 11.5;
  EXPECT_EQ(count_entries(checked(problem)), 0);
  problem.rule = Rule::kSum;
  rows = checked(problem);
  ASSERT_EQ(count_entries(rows), 2);
  EXPECT_EQ(rows[0][0].distance, 9.5);
}

TEST(Radii, SmallPointsDoNotSearchAtTheLargeRadius) {
  const auto set = workloads::generate("liquid", 200'000, 1);
  std::vector<double> radii(set.points.size(), 0.55);
  radii[1234] = 55;
  // Blocks ask whether to stop once for at most 2^18 distance tests.
  std::atomic<std::size_t> steps = 0;
  const auto list = within(Points(set.points).with_radii(radii), Cutoff::sum_of_radii(), {},
                           {.should_stop = [&] { return ++steps > set.points.size() / 10; }});
  EXPECT_GT(list[1234].size(), 100'000);
}

TEST(Types, ThatNoPointHasCostNothing) {
  const std::vector<Point> points = {{0, 0, 0}, {0.5, 0, 0}};
  const std::vector<std::int32_t> types = {0, 0};
  const auto list =
      within(Points(points).with_types(types), Cutoff::by_type(std::vector{0.6, 1e9, 1e9, 1e9}),
             {.cell = Cell{1, 1, 1}});
  EXPECT_EQ(list.entries(), 4);
}

TEST(Types, CompareWithTheHostsOwnSquares) {
  // No length squares to exactly 2 or 3.
  const std::vector<Point> points = {{0, 0, 0}, {1, 1, 0}, {1, 1, 1}};
  const std::vector<std::int32_t> types = {0, 0, 1};
  const Cutoff cutoff = Cutoff::by_type_squared(std::vector{2.0, 3.0, 3.0, 0.0});
  const Points typed = Points(points).with_types(types);
  EXPECT_EQ(within(typed, cutoff, {.half = true}).entries(), 1);
  EXPECT_EQ(within(typed, cutoff, {.half = true, .inclusive = true}).entries(), 3);
}

TEST(Exclusion, DropsOnlyTheNearestImage) {
  Problem problem{.points = {{0, 0, 0}, {1, 0, 0}},
                  .radius = 2.5,
                  .cell = cube(3),
                  .periodic = {true, false, false},
                  .exclusions = {{0, 1}}};
  Rows rows = checked(problem);
  ASSERT_EQ(count_entries(rows), 2);
  EXPECT_EQ(rows[0][0].distance, 2);

  problem.points[1][0] = 1.5;  // A tie, which goes to the first shift as seen from point 0.
  rows = checked(problem);
  ASSERT_EQ(count_entries(rows), 2);
  EXPECT_EQ(rows[0][0].shift, (Shift{0, 0, 0}));
  EXPECT_EQ(rows[1][0].shift, (Shift{0, 0, 0}));
}

/// One of `ranks` domains of a periodic problem, with its ghosts. The images are from -2 to 2.
Problem domain_of(const Problem& whole, std::size_t rank, std::size_t ranks) {
  Problem domain{.radius = whole.radius, .half = true, .half_by_id = true};
  const auto add = [&](std::size_t i, const Shift& image) {
    Point p = whole.points[i];
    for (std::size_t k = 0; k < 9; ++k) p[k % 3] += image[k / 3] * (*whole.cell)[k / 3][k % 3];
    domain.points.push_back(p);
    domain.labels.ids.push_back(static_cast<std::int64_t>(i));
    domain.labels.images.push_back(image);
  };
  for (std::size_t i = rank; i < whole.points.size(); i += ranks) add(i, {});
  domain.owned = domain.points.size();
  for (std::size_t i = 0; i < whole.points.size(); ++i) {
    for (int k = 0; k < 125; ++k) {
      const Shift image = {k / 25 - 2, k / 5 % 5 - 2, k % 5 - 2};
      if (image != Shift{} || i % ranks != rank) add(i, image);
    }
  }
  domain.exclusions = whole.exclusions;
  return domain;
}

/// How often each pair of the periodic problem is stored, over all ranks.
std::map<std::tuple<std::int64_t, std::int64_t, Shift>, int> stored_pairs(const Problem& whole,
                                                                          std::size_t ranks,
                                                                          bool with_images) {
  std::map<std::tuple<std::int64_t, std::int64_t, Shift>, int> pairs;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    Problem domain = domain_of(whole, rank, ranks);
    const Labels labels = domain.labels;
    if (!with_images) domain.labels.images.clear();
    const auto list = solve<NeighborList>(domain);
    for (std::size_t i = 0; i < list.size(); ++i) {
      for (const std::int32_t j : list[i]) {
        const Shift s = labels.images[j];
        ++pairs[std::max(std::tuple(labels.ids[i], labels.ids[j], s),
                         std::tuple(labels.ids[j], labels.ids[i], Shift{-s[0], -s[1], -s[2]}))];
      }
    }
  }
  return pairs;
}

TEST(Ghosts, EachPairIsStoredOnExactlyOneRank) {
  std::mt19937 engine(1);
  for (const int side : {4, 1}) {  // In the smaller cell, points meet their own images.
    Problem fcc{.radius = side == 4 ? 3 : 4.2, .half = true};
    const double h = 1.8;
    fcc.cell = {{{0, side * h, side * h}, {side * h, 0, side * h}, {side * h, side * h, 0}}};
    for (int k = 0; k < side * side * side; ++k) {
      const auto [a, b, c] = std::array{k / side / side, k / side % side, k % side};
      Point& p = fcc.points.emplace_back(Point{(b + c) * h, (a + c) * h, (a + b) * h});
      for (double& x : p) x = std::nextafter(x + 0.3, engine() % 2 == 0 ? -1 : 99);
    }
    for (const bool bonded : {false, true}) {
      if (bonded && side == 4) fcc.exclusions = {{0, 1}, {0, 3}, {21, 5}};
      const std::uint64_t expected = count_entries(brute_force(fcc));
      EXPECT_EQ(expected + fcc.exclusions.size(), side == 4 ? 384 : 9);
      for (const std::size_t ranks : {1, 2, 3}) {
        for (const bool with_images : {false, true}) {
          const auto pairs = stored_pairs(fcc, ranks, with_images);
          EXPECT_EQ(pairs.size(), expected);
          for (const auto& [pair, times] : pairs) ASSERT_EQ(times, 1);
        }
      }
    }
  }
}

TEST(Ghosts, AnOwnedPartnerBeforeTheRowIsStillTheNearestImage) {
  Problem chain{.radius = 2.5, .half = true, .owned = 600};
  for (std::int64_t i = 0; i < 1800; ++i) {
    const auto place = static_cast<double>(i % 600);
    chain.points.push_back(
        {0.05 * place, std::fmod(place, 2) + 3 * std::array{0, 1, -1}[i / 600], 0});
    chain.labels.ids.push_back(i % 600);
    if (i >= 25 && i < 600) chain.exclusions.push_back({i - 25, i});
  }
  checked(chain);
}

TEST(Types, ALongCutoffCountsForTheRarerType) {
  const auto set = workloads::generate("liquid", 200'000, 1);
  std::vector<std::int32_t> types(set.points.size());
  types[1234] = 1;
  std::atomic<std::size_t> steps = 0;
  const auto list =
      within(Points(set.points).with_types(types), Cutoff::by_type(std::vector{1., 55., 55., 1.}),
             {}, {.should_stop = [&] { return ++steps > set.points.size() / 10; }});
  EXPECT_GT(list[1234].size(), 100'000);
}

TEST(Rows, ComeInPiecesWhoseDigestsAddUp) {
  const auto set = workloads::generate("shuffled", 30'000, 1);
  const Grid grid(set.points, {.cell = set.cell});
  std::array<std::uint64_t, 2> sums{};
  for (std::size_t begin = 0; begin < 30'000; begin += 7500) {
    const RowRange rows = {begin, begin + 7500};
    sums[0] += digest(within<CsrList>(grid, 2.8, {.rows = rows, .half = true, .shifts = true}));
    sums[1] += digest(nearest(grid, 5, {.rows = rows}));
  }
  EXPECT_EQ(sums[0], digest(within(grid, 2.8, {.half = true, .shifts = true})));
  EXPECT_EQ(sums[1], digest(nearest(grid, 5)));
}

TEST(Rows, KeepTheirShiftsWhenTagged) {
  const std::vector<Point> points = {{0.5, 0, 0}, {29.5, 0, 0}};
  auto list = within(points, 2, {.cell = Cell{10, 10, 10}, .shifts = true});
  list.writable(0)[0] |= std::int32_t{3} << 30;
  EXPECT_EQ(list[0][0], 1 | (std::int32_t{3} << 30));
  EXPECT_EQ(list.shifts(0)[0], (Shift{-3, 0, 0}));
}

TEST(Visitor, SumsAreExactAndTheSameEverywhere) {
  const auto set = workloads::generate("liquid", 5000, 1);
  const auto add_up = [](const Neighborhood& row) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      row.add(0, 1 / row.squared_distances[k] - 0.3);
      row.add(1, std::ldexp(row.vectors[k][0], (row.indices[k] + static_cast<int>(row.row)) % 900));
      row.add(2, -1);
    }
    if (row.row == 7) row.add(1, 0x1p-1000);
    if (row.row == 9) row.add(3, INFINITY);
  };
  const auto list = within(set.points, 2.8, {.cell = set.cell, .distances = true});
  long double reference = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    for (const double d : list.distances(i)) reference += 1 / (d * d) - 0.3;
  }
  std::optional<double> first;
  const EveryMachine every;
  for (const auto& [name, settings] : every.settings) {
    std::array<double, 4> sums{};
    Searcher(settings).visit(set.points, 2.8, {.cell = set.cell}, add_up, sums);
    first = first.value_or(sums[0]);
    // Each vector cancels its opposite, however large.
    EXPECT_EQ(sums, (std::array{*first, 0x1p-1000, -static_cast<double>(list.entries()),
                                static_cast<double>(INFINITY)}))
        << name;
  }
  EXPECT_NEAR(*first, static_cast<double>(reference), 1e-8);
}

TEST(Visitor, ExceptionsReachTheCallerAndLeaveTheSearcherUsable) {
  const auto set = workloads::generate("liquid", 9000, 1);
  Searcher searcher;
  std::array<double, 1> sums{};
  const auto visit = [&](std::size_t sum) {
    searcher.visit(
        set.points, 2, {}, [&](const Neighborhood& row) { row.add(row.row == 77 ? sum : 0, 1); },
        sums);
  };
  EXPECT_TRUE(fails_with<InputError>([&] { visit(1); }, {"sum 1", "has 1 sums"}));
  visit(0);
  EXPECT_EQ(sums[0], 9000);
}

TEST(Stopping, EndsEachKindOfSearch) {
  const auto set = workloads::generate("liquid", 9000, 1);
  std::atomic<int> left = 0;
  Searcher searcher({.should_stop = [&] { return --left < 0; }});
  CsrList list;
  NearestList near;
  const std::vector<std::int64_t> offsets = {0, 1000, 2000, 9000};
  const std::array<std::function<void()>, 3> searches = {
      [&] { searcher.within(set.points, 2, {}, list); },
      [&] { searcher.nearest(set.points, 3, {}, near); },
      [&] { searcher.within({set.points, offsets}, 2, {}, list); }};
  for (const auto& search : searches) {
    left = 5;
    EXPECT_THROW(search(), Stopped);
    left = 1 << 30;
    search();
  }
  EXPECT_EQ(list.size() + near.size(), 18'000);
}

// Each of these is a single row or table, which one thread makes in millions of steps.
TEST(Stopping, IsAskedOftenWithinOneLongTask) {
  int asked = 0;
  const std::function<bool()> count = [&] { return ++asked < 0; };
  Searcher searcher({.executor = "serial", .should_stop = count});
  const std::vector<Point> one = {{0, 0, 0}};
  NeighborCounts counts;
  searcher.within(one, 60, {.cell = Cell{1, 0, 0, 5, 1, 0, 0, 7, 1}}, counts);
  EXPECT_GT(std::exchange(asked, 0), 100);

  NearestSummary summary;
  searcher.nearest(one, 1'000'000, {.cell = Cell{1, 1, 1}}, summary);
  EXPECT_GT(std::exchange(asked, 0), 100);

  std::vector<Exclusions::Pair> pairs(2'000'000);
  for (std::int64_t i = 0; i < std::ssize(pairs); ++i) pairs[i] = {i, i + 1};
  EXPECT_FALSE(Exclusions(pairs, count).empty());
  EXPECT_GT(asked, 20);
  EXPECT_THROW(Exclusions(pairs, [] { return true; }), Stopped);
}

TEST(Rules, NameWhatIsWrong) {
  const std::vector<Point> three = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
  const Points points = three;
  const std::vector<std::int32_t> types = {0, 2, 1};
  const std::vector<double> radii = {1, 1, -1};
  const Cutoff table = Cutoff::by_type(std::vector{1.0, 2.0, 3.0, 1.0});
  const Exclusions bond(std::vector<Exclusions::Pair>{{0, 3}});
  const auto fails = [](const Points& p, const Cutoff& cutoff, const WithinOptions& options,
                        const std::string& text) {
    return fails_with<InputError>([&] { within(p, cutoff, options); }, {text});
  };
  EXPECT_TRUE(fails(points, table, {}, "points to have types"));
  EXPECT_TRUE(fails(points.with_types(types), table, {}, "point 1 has type 2"));
  EXPECT_TRUE(fails(points.with_types(types), table, {.half = true}, "types 0 and 1"));
  EXPECT_TRUE(fails(points.with_types(types), table, {.queries = points}, "queries to have types"));
  EXPECT_TRUE(fails(points.with_types(std::span(types).first(2)), table, {}, "but 2 types"));
  EXPECT_TRUE(fails(points.with_radii(radii).numbered_from(1), Cutoff::sum_of_radii(), {},
                    "the radius of point 3 is -1"));
  EXPECT_TRUE(fails(points.with_radii(radii), Cutoff::query_radius(), {.half = true}, "both ways"));
  EXPECT_TRUE(fails(points, 1, {.half_by_id = true}, "to have ids"));
  EXPECT_TRUE(fails(points, 1, {.exclusions = bond}, "names point 3"));
  EXPECT_TRUE(fails(points, 1, {.queries = points, .exclusions = bond}, "need ids"));
  EXPECT_TRUE(fails(points.with_owned(4), 1, {}, "4 are owned"));
  EXPECT_TRUE(fails(points.with_owned(2), 1, {.rows = RowRange{1, 3}}, "the list has 2"));
  EXPECT_TRUE(fails(points.numbered_from(-1), 1, {}, "numbered from -1"));
  EXPECT_TRUE(fails_with<InputError>([&] { Cutoff::by_type(radii); }, {"square", "3 numbers"}));
  EXPECT_TRUE(fails_with<InputError>([] { Cutoff::by_type_squared(std::vector{1., -4., 1., 1.}); },
                                     {"types 0 and 1"}));
  EXPECT_TRUE(fails_with<InputError>([&] { Grid(points.with_owned(1)); }, {"coordinates alone"}));
}

TEST(Rules, AFewLargePointsCountTowardsTheLimit) {
  const auto set = workloads::generate("liquid", 100'000, 1);
  std::vector<double> radii(set.points.size(), 0.1);
  radii[50'001] = 3e4;
  EXPECT_TRUE(fails_with<LimitError>(
      [&] {
        within(Points(set.points).with_radii(radii), Cutoff::query_radius(), {.cell = set.cell});
      },
      {"entries"}));
}

TEST(CellList, IsAPermutationInRangesThatAreWholeCells) {
  for (const char* kind : {"shuffled", "plummer"}) {
    auto set = workloads::generate(kind, 20'000, 1);
    set.points[5][0] += 100;
    std::fill_n(set.points.begin() + 100, 3000, set.points[0]);
    const GridOptions options{.cell = set.cell, .radius = set.radius};
    Grid grid(set.points, options);
    const EveryMachine every;
    for (const auto& [name, settings] : every.settings)
      ASSERT_TRUE(std::ranges::equal(Grid(set.points, options, settings).order(), grid.order()));

    std::vector<std::int32_t> numbers(set.points.size());
    std::ranges::iota(numbers, 0);
    std::vector<Point> sorted = set.points;
    grid.reorder(numbers);
    grid.reorder(std::span(sorted[0].data(), 3 * sorted.size()));
    EXPECT_TRUE(std::ranges::equal(numbers, grid.order()));
    for (std::size_t k = 0; k < sorted.size(); ++k) ASSERT_EQ(sorted[k], set.points[numbers[k]]);
    std::ranges::sort(numbers);
    EXPECT_EQ(std::ranges::adjacent_find(numbers), numbers.end());

    const auto cell_of = [scale = 1 / grid.cell_width()](const Point& p) {
      return Point{std::floor(p[0] * scale), std::floor(p[1] * scale), std::floor(p[2] * scale)};
    };
    std::map<Point, int> seen;
    std::int32_t end = 0;
    for (const GridCell& cell : grid.list_cells()) {
      ASSERT_EQ(cell.begin, std::exchange(end, cell.end));
      ASSERT_EQ(cell_of(cell.low), cell_of(cell.high));
      ASSERT_EQ(++seen[cell_of(cell.low)], 1);
      for (std::size_t k = 0; k < 3 * static_cast<std::size_t>(cell.end - cell.begin); ++k) {
        const double x = grid.wrapped(cell.begin + k / 3)[k % 3];
        ASSERT_TRUE(cell.low[k % 3] <= x && x <= cell.high[k % 3]);
      }
    }
    EXPECT_EQ(end, 20'000);
    EXPECT_TRUE(fails_with<InputError>([&] { grid.reorder(std::span(numbers).first(7)); }, {"7"}));
  }
}

}  // namespace
}  // namespace nearcell::test
