// Runs on every rank. Each makes the same problem, passes its part, and checks its own rows.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <thread>

#include "distributed/group.hpp"
#include "nearcell/mpi.hpp"
#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_rules.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

int rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int ranks() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// Ids rise with the index, and may be negative or need 64 bits.
struct Ids {
  std::int64_t step = 1;
  std::int64_t first = 0;

  [[nodiscard]] std::int64_t of(std::int64_t index) const { return first + step * index; }
  [[nodiscard]] std::int32_t index(std::int64_t id) const {
    return static_cast<std::int32_t>((id - first) / step);
  }
};

/// This rank's points, in no order. They are dealt at random, in slabs, or all to the last rank.
Problem part_of(const std::vector<Point>& points, const Labels& labels, std::size_t dimension,
                const Ids& ids, std::uint64_t seed) {
  std::vector<std::size_t> order(points.size());
  std::ranges::iota(order, 0);
  std::mt19937_64 engine(seed);
  std::shuffle(order.begin(), order.end(), engine);
  if (seed % 5 >= 2)
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return points[i][0]; });
  Problem part{.dimension = dimension};
  for (std::size_t k = 0; k < order.size(); ++k) {
    const auto owner = seed % 5 == 0 ? ranks() - 1 : static_cast<int>(k * ranks() / order.size());
    if (owner != rank()) continue;
    const std::size_t i = order[k];
    part.points.push_back(points[i]);
    part.labels.ids.push_back(ids.of(static_cast<std::int64_t>(i)));
    if (!labels.types.empty()) part.labels.types.push_back(labels.types[i]);
    if (!labels.radii.empty()) part.labels.radii.push_back(labels.radii[i]);
  }
  return part;
}

/// Checks the rows of `row_ids`, whose entries are local indices.
void expect_rows(Rows rows, std::span<const std::int64_t> row_ids, const mpi::Searcher& searcher,
                 const Ids& ids, const Rows& all) {
  Rows expected;
  for (const std::int64_t id : row_ids) expected.push_back(all.at(ids.index(id)));
  for (auto& row : rows) {
    for (Entry& entry : row) entry.index = ids.index(searcher.ids()[entry.index]);
  }
  EXPECT_TRUE(same_rows(rows, expected));
  EXPECT_EQ(over_ranks(static_cast<double>(rows.size()), MPI_SUM), all.size());
}

/// One that a single process can state without ids or ghosts.
Problem plain_problem(std::uint64_t seed, std::size_t size) {
  Problem problem = random_problem(seed, size);
  for (std::uint64_t attempt = 0; seed % 2 == 1; ++attempt) {
    Problem ruled = with_random_rules(problem, seed * 1000 + attempt);
    if (ruled.labels.ids.empty() && !ruled.owned && !ruled.rows && ruled.first_number == 0)
      return ruled;
  }
  return problem;
}

void check_problem(mpi::Searcher& searcher, std::uint64_t seed, std::size_t size) {
  SCOPED_TRACE(seed);
  const Problem whole = plain_problem(seed, size);
  const Ids ids =
      seed % 3 == 0 ? Ids{} : Ids{(std::int64_t{1} << 40) + 3, -(std::int64_t{1} << 45)};
  const Problem part = part_of(whole.points, whole.labels, whole.dimension, ids, seed);
  const Problem asking = part_of(whole.queries.value_or(whole.points), whole.query_labels,
                                 whole.dimension, ids, whole.queries ? seed + 1 : seed);
  WithinOptions options = options_of(whole, true);
  auto bonds = whole.exclusions;
  for (auto& [a, b] : bonds) std::tie(a, b) = std::pair(ids.of(a), ids.of(b));
  options.exclusions = Exclusions(bonds);
  Points points = points_of(part);
  if (whole.queries) options.queries = points_of(asking);
  std::span<const std::int64_t> row_ids = asking.labels.ids;

  std::array<mpi::Share, 2> shares;
  if (seed % 7 < 3) {
    searcher.distribute(points, {options.cell, options.periodic, whole.radius}, shares[0]);
    points = shares[0].points();
    if (whole.queries) searcher.distribute_alike(*options.queries, shares[1]);
    if (whole.queries) options.queries = shares[1].points();
    row_ids = shares[whole.queries ? 1 : 0].ids();
  }

  const Rows expected = brute_force(whole);
  NeighborList list;
  searcher.within(points, cutoff_of(whole), options, list);
  expect_rows(to_rows(list), row_ids, searcher, ids, expected);
  CsrList csr;
  searcher.within(points, cutoff_of(whole), options, csr);
  expect_rows(to_rows(csr), row_ids, searcher, ids, expected);
  const std::uint64_t stored_digest = searcher.digest(csr);
  Summary summary;
  if (seed % 2 == 0) {
    searcher.within(points, cutoff_of(whole), options, summary);
  } else {
    searcher.within(points, cutoff_of(whole), options, csr = {}, summary);
    expect_rows(to_rows(csr), row_ids, searcher, ids, expected);
  }
  const auto alone = solve<Summary>(whole, true, {.threads = 1});
  EXPECT_EQ(std::tie(summary.entries, summary.pairs, summary.distance_sum, summary.digest),
            std::tie(alone.entries, alone.pairs, alone.distance_sum, stored_digest));
  EXPECT_TRUE(seed % 3 != 0 || summary.digest == alone.digest);

  const std::size_t k = 1 + seed % 11;
  const auto most = seed % 4 == 0 ? std::optional(1.5 * whole.radius) : std::nullopt;
  NearestOptions near = nearest_options_of(whole, most);
  near.queries = options.queries;
  NearestList nearest_list;
  searcher.nearest(points, static_cast<std::int64_t>(k), near, nearest_list);
  expect_rows(to_rows(nearest_list), row_ids, searcher, ids, brute_force_nearest(whole, k, most));
}

TEST(Ranks, GiveTheRowsOfOneProcess) {
  mpi::Searcher searcher(MPI_COMM_WORLD);
  const std::uint64_t count = 400 / (2 + ranks());
  for (std::uint64_t k = 0; k < count && over_ranks(HasFailure() ? 1 : 0, MPI_MAX) == 0; ++k)
    check_problem(searcher, first_seed(ranks()) + k, k % 20 == 19 ? 500 : k * k % 90);
}

TEST(Ranks, SplitLongMessages) {
  mpi::Searcher searcher(MPI_COMM_WORLD, {}, rank() == 0 ? 37 : 1000);
  for (const std::uint64_t seed : {1, 7, 8, 22}) check_problem(searcher, seed, 120);
  EXPECT_LE(searcher.traffic().bytes, 37 * searcher.traffic().messages);
  EXPECT_EQ(searcher.traffic().bytes > 0, ranks() > 1);
}

/// Every ranks()-th point of a set.
struct Dealt : workloads::Workload {
  Dealt(const char* kind, std::size_t size) : Workload(workloads::generate(kind, size, 1)) {
    for (std::size_t i = rank(); i < size; i += ranks()) {
      own.push_back(points[i]);
      ids.push_back(static_cast<std::int64_t>(i));
    }
  }

  [[nodiscard]] Points view() const { return Points(own).with_ids(ids); }

  std::vector<Point> own;
  std::vector<std::int64_t> ids;
};

TEST(Ranks, ShareTheWorkOfACluster) {
  const Dealt set("plummer", 100'000);
  mpi::Searcher searcher(MPI_COMM_WORLD, {.threads = 2});
  mpi::Share share;
  searcher.distribute(set.view(), {.radius = set.radius}, share);
  NeighborList list;
  searcher.within(share.points(), set.radius, {}, list);
  const auto work = static_cast<double>(50 * list.size() + list.entries());
  EXPECT_LT(over_ranks(work, MPI_MAX), 1.15 * over_ranks(work, MPI_SUM) / ranks());
  EXPECT_LT(searcher.halo().arrivals(), 25'000);
  EXPECT_EQ(searcher.digest(list), digest(within(set.points, set.radius, {}, {.threads = 1})));

  // Outliers reach far, but bring in only their own neighbours.
  NearestList near;
  searcher.nearest(share.points(), 8, {}, near);
  EXPECT_LT(searcher.halo().arrivals(), 25'000);
  const NearestSummary total = searcher.summary(near);
  const auto alone = nearest<NearestSummary>(set.points, 8, {}, {.threads = 1});
  EXPECT_EQ(std::tie(total.entries, total.kth_distance_sum, total.digest),
            std::tie(alone.entries, alone.kth_distance_sum, alone.digest));
}

TEST(Ranks, SendFewPointsToManyQueries) {
  Problem whole = {.points = workloads::generate("uniform", 30, 1).points,
                   .cell = Matrix{{{4, 0, 0}, {1, 4, 0}, {0, 0, 5}}},
                   .periodic = {true, true, false}};
  whole.points.push_back(whole.points[0]);  // A tie, which the ids break.
  whole.queries = workloads::generate("uniform", 2000, 2).points;
  const Rows expected = brute_force_nearest(whole, 5, std::nullopt);
  const Ids ids = {7, -40};
  mpi::Searcher searcher(MPI_COMM_WORLD);
  for (const std::uint64_t seed : {0, 1, 2}) {
    const Problem part = part_of(whole.points, {}, 3, ids, seed);
    const Problem asking = part_of(*whole.queries, {}, 3, ids, seed + 4);
    NearestOptions options = nearest_options_of(whole, std::nullopt);
    options.queries = points_of(asking);
    NearestList list;
    const std::uint64_t before = searcher.traffic().bytes;
    searcher.nearest(points_of(part), 5, options, list);
    expect_rows(to_rows(list), asking.labels.ids, searcher, ids, expected);
    EXPECT_LE(searcher.traffic().bytes - before, 32 * part.points.size() * ranks());
  }
}

TEST(Ranks, ALargePointWidensTheHaloOnlyAroundItself) {
  const Dealt set("liquid", 60'000);
  std::vector<double> radii;
  std::vector<std::int32_t> types;
  for (const std::int64_t id : set.ids) {
    radii.push_back(id == 0 ? 15 : 0.5);
    types.push_back(id == 0 ? 1 : 0);
  }
  mpi::Searcher searcher(MPI_COMM_WORLD);
  mpi::Share share;
  searcher.distribute(set.view().with_radii(radii).with_types(types), {}, share);
  const std::vector<double> table = {1, 15, 99, 15, 1, 99, 99, 99, 99};
  for (const Cutoff& cutoff : {Cutoff::sum_of_radii(), Cutoff::by_type(table)}) {
    Summary summary;
    searcher.within(share.points(), cutoff, {}, summary);
    EXPECT_LT(searcher.halo().arrivals(), 15'000);
  }
}

TEST(Plans, MoveTheHostsArraysBothWays) {
  const Dealt set("liquid", 3000);
  mpi::Searcher searcher(MPI_COMM_WORLD);
  mpi::Share share;
  searcher.distribute(set.view(), {.cell = set.cell}, share);
  std::vector<Point> owned(share.ids().size());
  share.plan().forward(set.own, owned);
  for (std::size_t i = 0; i < owned.size(); ++i) EXPECT_EQ(owned[i], set.points[share.ids()[i]]);

  // Each pair of a half list counts for both its ends, wherever they are.
  NeighborList half;
  searcher.within(share.points(), 1.6, {.cell = set.cell, .half = true}, half);
  std::vector<double> counts(2 * searcher.ids().size());
  for (std::size_t i = 0; i < half.size(); ++i) {
    counts[2 * i + 1] += static_cast<double>(half[i].size());
    for (const std::int32_t j : half[i]) ++counts[2 * j + 1];
  }
  const std::span own_counts = std::span(counts).first(2 * owned.size());
  searcher.halo().reverse_add(std::span(counts).subspan(own_counts.size()), own_counts, 2);
  std::vector<double> at_home(2 * set.own.size());
  share.plan().reverse(own_counts, at_home, 2);
  const auto full = within<NeighborCounts>(set.points, 1.6, {.cell = set.cell}, {.threads = 1});
  for (std::size_t i = 0; i < set.ids.size(); ++i) EXPECT_EQ(at_home[2 * i + 1], full[set.ids[i]]);

  if (rank() == ranks() - 1) owned.pop_back();
  EXPECT_TRUE(fails_with<InputError>([&] { share.plan().forward(set.own, owned); }, {"arrivals"}));
}

TEST(Threads, DivideTheCpusOfTheJob) {
  const auto share = [](const std::vector<CpuSet>& ranks, int quota = 99) {
    return mpi::cpu_share(ranks[0], ranks, quota);
  };
  EXPECT_EQ(share({0xff00, 0xff00}), 4) << "unbound, on a part of the machine";
  EXPECT_EQ(share({0xff, 0x100, 0x200}), 8) << "each bound to its own";
  EXPECT_EQ(share({0x3f, 0x3f, 0xfc0, 0xfc0}), 3) << "bound to sockets";
  EXPECT_EQ(share({0x3, 0x3, 0x3}), 1) << "more ranks than CPUs";
  EXPECT_EQ(share({0xff, 0xff00}, 6), 3) << "under a quota";
}

TEST(Threads, FollowTheThreadLevel) {
  int level = 0;
  MPI_Query_thread(&level);
  const Settings two = {.threads = 2};
  EXPECT_EQ(mpi::Searcher(MPI_COMM_WORLD, two).threads(),
            level == MPI_THREAD_SINGLE ? 1 : Searcher(two).threads());
  if (level != MPI_THREAD_FUNNELED) return;
  std::thread([] {
    EXPECT_TRUE(fails_with<InputError>([] { const mpi::Searcher searcher(MPI_COMM_WORLD); },
                                       {"MPI_THREAD_SERIALIZED"}));
  }).join();
}

TEST(Errors, OnOneRankReachAll) {
  Dealt set("liquid", 500);
  const bool last = rank() == ranks() - 1;
  const std::string where = ranks() > 1 ? "rank " + std::to_string(ranks() - 1) + ": " : "";
  mpi::Searcher searcher(MPI_COMM_WORLD, {.entry_limit = last ? 20'000U / ranks() : 1U << 30});
  NeighborList list;
  NearestList near;
  mpi::Share share;
  const auto search = [&](double radius) { searcher.within(set.view(), radius, {}, list); };

  search(1);
  EXPECT_TRUE(fails_with<LimitError>([&] { search(4); }, {where + "the search would find"}));
  EXPECT_EQ(list.size(), 0);
  std::ranges::reverse(set.ids);
  if (last) set.own[3][1] = NAN;
  const std::vector<std::string> cause = {where + "point 3 has y = nan"};
  EXPECT_TRUE(fails_with<InputError>([&] { search(1); }, cause));
  EXPECT_TRUE(fails_with<InputError>([&] { searcher.nearest(set.view(), 2, {}, near); }, cause));
  EXPECT_TRUE(fails_with<InputError>([&] { searcher.distribute(set.view(), {}, share); }, cause));
  set.own[3][1] = 0;
  EXPECT_TRUE(fails_with<InputError>(
      [&] { searcher.within(last ? Points(set.own) : set.view(), 1, {}, list); }, {"need ids"}));
  if (ranks() > 1) {
    EXPECT_TRUE(fails_with<InputError>([&] { search(last ? 1 : 1.1); }, {"do not all give"}));
    const Cutoff table = Cutoff::by_type(std::vector{2.0, 1.0, 1.0, last ? 1.0 : 1.5});
    EXPECT_TRUE(fails_with<InputError>([&] { searcher.within(set.view(), table, {}, list); },
                                       {"do not all give"}));
  }
  const auto most = last ? std::optional(-1.0) : std::nullopt;
  EXPECT_TRUE(fails_with<InputError>(
      [&] { searcher.nearest(set.view(), 2, {.max_distance = most}, near); }, {"-1"}));
  search(1);
  if (last) set.ids[0] = set.ids[1];
  EXPECT_TRUE(fails_with<InputError>([&] { search(1); }, {"two points have the id"}));
}

}  // namespace
}  // namespace nearcell::test

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const bool single = argc > 1 && std::string_view(argv[1]) == "--thread-single";
  int provided = 0;
  MPI_Init_thread(&argc, &argv, single ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED, &provided);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
