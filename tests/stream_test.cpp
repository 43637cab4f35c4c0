// Lists in pieces, and a list with its summary from one search.
#include <gtest/gtest.h>
#include <mutex>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_rules.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {

namespace {

/// The rows of all pieces, which must follow one another and keep to the limit.
template <class List>
Rows all_pieces(Stream& stream, std::size_t first_row, std::size_t max_entries, int& pieces) {
  Rows rows;
  for (List piece; stream.next(piece); ++pieces) {
    EXPECT_EQ(piece.first_row(), first_row + rows.size());
    EXPECT_TRUE(piece.indices().size() <= max_entries || piece.size() == 1);
    std::ranges::copy(to_rows(piece), std::back_inserter(rows));
  }
  return rows;
}

TEST(Stream, GivesTheWholeListAndItsSummary) {
  constexpr std::size_t kBytes = 3000;
  Stream stream({.threads = 2, .memory_limit = kBytes});
  int pieces = 0;
  for (std::uint64_t seed = first_seed(0); seed < first_seed(0) + 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem =
        with_random_rules(random_problem(seed, seed % 50 == 0 ? 2200 : seed % 200), seed);
    Summary summary;
    stream.within(points_of(problem), cutoff_of(problem), options_of(problem, true), &summary);
    EXPECT_TRUE(same_rows(all_pieces<CsrList>(stream, problem.first_row(), kBytes / 36, pieces),
                          brute_force(problem)));
    const auto whole = solve<Summary>(problem, true);
    EXPECT_EQ(std::tie(summary.entries, summary.pairs, summary.distance_sum, summary.digest),
              std::tie(whole.entries, whole.pairs, whole.distance_sum, whole.digest));

    NearestSummary near;
    stream.nearest(points_of(problem), 9, nearest_options_of(problem), &near);
    EXPECT_TRUE(same_rows(all_pieces<NearestList>(stream, problem.first_row(), kBytes / 36, pieces),
                          brute_force_nearest(problem, 9)));
    const auto at_once =
        nearest<NearestSummary>(points_of(problem), 9, nearest_options_of(problem));
    EXPECT_EQ(std::tie(near.entries, near.kth_distance_sum, near.digest),
              std::tie(at_once.entries, at_once.kth_distance_sum, at_once.digest));
  }
  EXPECT_GT(pieces, 400);
}

TEST(Stream, GivesOutputsWithoutASummary) {
  const auto set = workloads::generate("liquid", 500, 1);
  const SearchOptions options = {.cell = set.cell, .shifts = true, .distances = true};
  Stream stream;
  stream.within(set.points, set.radius, options);
  CsrList piece;
  ASSERT_TRUE(stream.next(piece));
  EXPECT_TRUE(same_rows(to_rows(piece), to_rows(within(set.points, set.radius, options))));
}

TEST(Stream, ReportsProgressUpToTheEnd) {
  const auto set = workloads::generate("liquid", 30'000, 1);
  for (const std::uint64_t bytes : {1'000'000, 1'000'000'000}) {
    std::vector<double> seen;
    Stream stream({.executor = "serial",
                   .memory_limit = bytes,
                   .on_progress = [&](double fraction) { seen.push_back(fraction); }});
    stream.within(set.points, set.radius);
    for (CsrList piece; stream.next(piece);) {
    }
    EXPECT_TRUE(seen.size() > 2 && std::ranges::is_sorted(seen) && seen.back() == 1);
  }
}

TEST(Stream, AnErrorEndsTheList) {
  std::vector<Point> points = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
  Stream stream({.entry_limit = 5});
  CsrList piece;
  EXPECT_FALSE(stream.next(piece));
  stream.within(points, 9);
  EXPECT_THROW(stream.next(piece), LimitError);
  EXPECT_FALSE(stream.next(piece));
  stream.nearest(points, 1);
  EXPECT_TRUE(fails_with<InputError>([&] { stream.next(piece); }, {"NearestList"}));
  stream.within(points, 1.5);
  EXPECT_TRUE(stream.next(piece));
  EXPECT_FALSE(stream.next(piece));
  EXPECT_EQ(piece.entries(), 4);
}

TEST(Searcher, GivesAListAndItsSummaryAtOnce) {
  const auto set = workloads::generate("water", 5000, 1);
  const SearchOptions options = {.cell = set.cell, .shifts = true};
  Searcher searcher;
  CsrList list;
  Summary summary;
  searcher.within(set.points, set.radius, options, list, summary);
  EXPECT_EQ(digest(list), digest(within(set.points, set.radius, options)));
  EXPECT_EQ(std::tuple(summary.digest, summary.entries, 2 * summary.pairs),
            std::tuple(digest(list), list.entries(), list.entries()));
  NearestList near;
  NearestSummary totals;
  searcher.nearest(set.points, 5, options, near, totals);
  EXPECT_EQ(digest(near), digest(nearest(set.points, 5, options)));
  EXPECT_EQ(std::pair(totals.digest, totals.entries),
            std::pair(digest(near), near.indices().size()));
}

}  // namespace

}  // namespace nearcell::test
