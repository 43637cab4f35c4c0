// A call that fails midway leaves its result empty, its objects usable and nothing leaked.
#include <gtest/gtest.h>
#include <nearcell.h>

#include <bit>
#include <limits>
#include <numeric>

#include "support/allocations.hpp"
#include "support/fickle_executor.hpp"
#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

/// One step's input.
struct Sample : workloads::Workload {
  Sample(const char* kind, std::size_t size, double scale)
      : Workload(workloads::generate(kind, size, 1)), ids(points.size()) {
    radius *= scale;
    std::iota(ids.rbegin(), ids.rend(), 0);
    for (const std::int64_t id : ids) radii.push_back(radius * (id % 200 == 0 ? 2 : 0.4));
  }

  [[nodiscard]] Points with_ghosts() const {
    return Points(points).with_radii(radii).with_ids(ids).with_owned(points.size() * 3 / 4);
  }

  std::vector<std::int64_t> ids;
  std::vector<double> radii;
};

/// Buffers grow in use, from many images of a few points to a search that workers share.
const std::array<Sample, 3>& samples() {
  static const std::array<Sample, 3> all = {
      {{"crystal", 16, 1}, {"plummer", 500, 0.5}, {"liquid", 2100, 0.5}}};
  return all;
}

constexpr std::array<Exclusions::Pair, 2> kBonds = {{{0, 1}, {8, 9}}};

// Each is 0 for an empty result.
std::uint64_t fingerprint(const NeighborCounts& counts) { return counts.size() + counts.entries(); }
std::uint64_t fingerprint(const Summary& summary) { return summary.digest + summary.entries; }
std::uint64_t fingerprint(const NearestSummary& summary) { return summary.digest; }
std::uint64_t fingerprint(std::uint64_t number) { return number; }
template <class List>
std::uint64_t fingerprint(const List& list) {
  return digest(list);
}

/// Takes one object and one result through the samples, once for each allocation on the way. That
/// one fails, alone or with all that follow it. The steps then go on, from the one that failed or
/// from the first, and must give what they give undisturbed.
template <class Object, class Result>
class Trial {
 public:
  using Make = std::function<Object(const Settings&)>;
  using Call = std::function<void(Object&, const Sample&, Result&)>;

  Trial(Call call, Make make) : call_(std::move(call)), make_(std::move(make)) {}

  void run() {
    run_once(0, 0);  // The first search of a process reads its memory limit.
    const std::int64_t allocations = run_once(0, 0);
    ASSERT_GT(allocations, 5);
    for (std::int64_t n = 0; n < allocations && !::testing::Test::HasFailure(); ++n) {
      for (const std::int64_t failures : {std::int64_t{1}, kAll}) {
        const std::int64_t live = live_allocations();
        run_once(n, failures);
        EXPECT_EQ(live_allocations(), live) << "after allocation " << n;
      }
    }
  }

 private:
  static constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

  /// Returns how many allocations it made.
  std::int64_t run_once(std::int64_t n, std::int64_t failures) {
    FickleExecutor executor;
    executor.spread = true;
    std::optional<Object> object;
    Result result{};
    std::array<std::uint64_t, 3> found{};
    std::size_t step = 0;
    const auto proceed = [&] {
      if (!object) object.emplace(make_({.executor = &executor}));
      for (; step < found.size(); ++step) {
        call_(*object, samples()[step], result);
        found[step] = fingerprint(result);
      }
    };

    const std::int64_t start = allocation_count();
    fail_allocations(start + n, failures);
    try {
      proceed();
      fail_allocations(0, 0);
      EXPECT_EQ(failures, 0) << "the failure of allocation " << n << " was swallowed";
      expected_ = found;
    } catch (const std::bad_alloc&) {
      fail_allocations(0, 0);
      EXPECT_EQ(fingerprint(result), 0) << "after allocation " << n << " in step " << step;
      if (failures == kAll) step = 0;
      proceed();
      EXPECT_EQ(found, expected_) << "after allocation " << n;
    }
    return allocation_count() - start;
  }

  Call call_;
  Make make_;
  std::array<std::uint64_t, 3> expected_{};
};

template <class Object, class Result>
void fail_each_allocation(
    const typename Trial<Object, Result>::Call& call,
    const typename Trial<Object, Result>::Make& make = [](const Settings& settings) {
      return Object(settings);
    }) {
  samples();
  Trial<Object, Result>(call, make).run();
}

template <class Result>
void search_plainly(Searcher& searcher, const Sample& s, Result& result) {
  searcher.within(s.points, s.radius,
                  {.cell = s.cell, .shifts = true, .distances = true, .vectors = true}, result);
}

template <class Result>
void search_nearest(Searcher& searcher, const Sample& s, Result& result) {
  searcher.nearest(s.points, 4, {.cell = s.cell, .shifts = true, .vectors = true}, result);
}

TEST(FailedAllocation, InRows) {
  fail_each_allocation<Searcher, NeighborList>(search_plainly<NeighborList>);
}

TEST(FailedAllocation, InCsr) { fail_each_allocation<Searcher, CsrList>(search_plainly<CsrList>); }

TEST(FailedAllocation, InCountsAndSummaries) {
  fail_each_allocation<Searcher, NeighborCounts>(search_plainly<NeighborCounts>);
  fail_each_allocation<Searcher, Summary>(search_plainly<Summary>);
}

TEST(FailedAllocation, InNearest) {
  fail_each_allocation<Searcher, NearestList>(search_nearest<NearestList>);
  fail_each_allocation<Searcher, NearestSummary>(search_nearest<NearestSummary>);
}

TEST(FailedAllocation, InAVisitOfQueries) {
  fail_each_allocation<Searcher, std::uint64_t>([](auto& searcher, const Sample& s, auto& result) {
    std::array<double, 1> sum{};
    const auto add = [](const Neighborhood& row) {
      for (const double square : row.squared_distances) row.add(0, square);
    };
    result = 0;
    searcher.visit(s.points, s.radius, {.cell = s.cell, .queries = s.points}, add, sum);
    result = std::bit_cast<std::uint64_t>(sum[0]);
  });
}

TEST(FailedAllocation, InRules) {
  const Exclusions bonds(kBonds);
  fail_each_allocation<Searcher, CsrList>([&](auto& searcher, const Sample& s, auto& list) {
    searcher.within(s.with_ghosts(), Cutoff::sum_of_radii(),
                    {.cell = s.cell, .half_by_id = true, .exclusions = bonds}, list);
  });
}

/// Two small systems, which a worker searches alone, and the rest, which workers may share.
std::array<std::int64_t, 4> systems_of(const Sample& s) { return {0, 4, 10, std::ssize(s.points)}; }

TEST(FailedAllocation, InBatches) {
  fail_each_allocation<Searcher, CsrList>([](auto& searcher, const Sample& s, auto& list) {
    searcher.within({s.points, systems_of(s)}, s.radius, {.cell = s.cell, .shifts = true}, list);
  });
  fail_each_allocation<Searcher, NearestList>([](auto& searcher, const Sample& s, auto& list) {
    searcher.nearest({s.points, systems_of(s)}, 3, {.cell = s.cell}, list);
  });
}

TEST(FailedAllocation, InAGrid) {
  fail_each_allocation<Grid, std::uint64_t>([](Grid& grid, const Sample& s, auto& result) {
    result = 0;
    try {
      grid.rebuild(s.points, {.cell = s.cell});
    } catch (const std::bad_alloc&) {
      fail_allocations(0, 0);
      EXPECT_EQ(grid.size() + grid.list_cells().size(), 0);
      GridQuery query(grid);
      EXPECT_TRUE(query.nearest(s.points[0], 1).empty() && query.within(s.points[0], 9).empty());
      throw;
    }
    std::vector<std::int64_t> ids = s.ids;
    grid.reorder(ids);
    result = grid.list_cells().size() + ids[0];
  });
}

TEST(FailedAllocation, InQueriesOfAGrid) {
  const Sample& dense = samples().back();
  const Grid grid(dense.points, {.cell = dense.cell});
  const auto query = [&](GridQuery& single, const Sample& s, std::uint64_t& result) {
    result = 0;
    const std::size_t near =
        single.within(s.points[0], static_cast<double>(s.points.size()) / 200).size();
    const std::int32_t last = single.nearest(s.points[0], std::ssize(s.points)).back().index;
    result = near + last + single.in_box({0, 0, 0}, {9, 9, 9}).size();
  };
  fail_each_allocation<GridQuery, std::uint64_t>(query, [&](auto&) { return GridQuery(grid); });
  fail_each_allocation<Searcher, CsrList>([&](auto& searcher, const Sample& s, auto& list) {
    searcher.in_boxes(grid, s.points, s.points, list);
  });
}

VerletList make_verlet(const Settings& settings) {
  return {Cutoff::sum_of_radii(),
          0.1,
          {.half = true, .exclusions = Exclusions(kBonds), .shifts = true, .distances = true},
          settings};
}

TEST(FailedAllocation, InAVerletList) {
  const auto padded = [](VerletList& verlet, const Sample& s, CsrList& list) {
    try {
      // The second update only measures again.
      for (int i = 0; i < 2; ++i) verlet.update(s.with_ghosts(), {.cell = s.cell});
    } catch (const std::bad_alloc&) {
      if (verlet.padded().size() == 0) list = {};
      throw;
    }
    verlet.copy_padded(list);
  };
  fail_each_allocation<VerletList, CsrList>(padded, make_verlet);
  const auto exact = [](VerletList& verlet, const Sample& s, NeighborList& list) {
    verlet.update_exact(s.with_ghosts(), {.cell = s.cell}, list);
  };
  fail_each_allocation<VerletList, NeighborList>(exact, make_verlet);
}

/// A C host that makes each handle when it first needs it, and throws where it runs out of memory.
class CHost {
 public:
  explicit CHost(const Settings& /*settings*/) { settings_.executor = "serial"; }

  std::uint64_t search(const Sample& s) {
    const std::array<double, 4> table = {1, 0.5, 0.5, 1};
    const std::vector<std::int32_t> types(s.points.size(), 1);
    nearcell_points points{};
    points.doubles = s.points.front().data();
    points.size = s.points.size();
    points.types = types.data();
    nearcell_cutoff cutoff{};
    cutoff.rule = NEARCELL_BY_TYPE;
    cutoff.table = table.data();
    cutoff.types = 2;
    nearcell_within_options within{};
    const nearcell_verlet_options verlet{};
    const nearcell_nearest_options nearest{};

    create(searcher_, nearcell_searcher_create, &settings_);
    create(bonds_, nearcell_exclusions_create, kBonds.front().data(), kBonds.size());
    create(verlet_, nearcell_verlet_list_create, &cutoff, 0.1, &verlet, &settings_);
    create(rows_, nearcell_neighbor_list_create);
    create(csr_, nearcell_csr_list_create);
    create(near_, nearcell_nearest_list_create);
    within.exclusions = bonds_.get();
    check(nearcell_within(searcher_.get(), &points, &cutoff, &within, rows_.get()));
    check(nearcell_verlet_list_update(verlet_.get(), &points, &within.space));
    check(nearcell_verlet_list_copy_padded(verlet_.get(), csr_.get()));
    points.types = nullptr;
    check(nearcell_nearest(searcher_.get(), &points, 2, &nearest, near_.get()));

    nearcell_neighbor_view rows;
    nearcell_csr_view csr;
    nearcell_nearest_view near;
    check(nearcell_neighbor_list_view(rows_.get(), &rows));
    check(nearcell_csr_list_view(csr_.get(), &csr));
    check(nearcell_nearest_list_view(near_.get(), &near));
    return rows.entries + csr.entries + near.indices[0];
  }

 private:
  template <auto Destroy>
  struct Deleter {
    void operator()(auto* handle) const { Destroy(handle); }
  };

  static void check(nearcell_status status) {
    if (status == NEARCELL_OUT_OF_MEMORY) throw std::bad_alloc();
    EXPECT_EQ(status, NEARCELL_OK) << nearcell_error_message();
  }

  template <class Owner, class Create, class... Arguments>
  static void create(Owner& owner, Create make, Arguments... arguments) {
    typename Owner::pointer handle = nullptr;
    if (owner) return;
    check(make(arguments..., &handle));
    owner.reset(handle);
  }

  nearcell_settings settings_{};
  std::unique_ptr<nearcell_searcher, Deleter<nearcell_searcher_destroy>> searcher_;
  std::unique_ptr<nearcell_exclusions, Deleter<nearcell_exclusions_destroy>> bonds_;
  std::unique_ptr<nearcell_verlet_list, Deleter<nearcell_verlet_list_destroy>> verlet_;
  std::unique_ptr<nearcell_neighbor_list, Deleter<nearcell_neighbor_list_destroy>> rows_;
  std::unique_ptr<nearcell_csr_list, Deleter<nearcell_csr_list_destroy>> csr_;
  std::unique_ptr<nearcell_nearest_list, Deleter<nearcell_nearest_list_destroy>> near_;
};

TEST(FailedAllocation, InTheCInterface) {
  fail_each_allocation<CHost, std::uint64_t>([](CHost& host, const Sample& s, auto& result) {
    result = 0;
    result = host.search(s);
  });
}

TEST(ThrowingVisitor, LeaksNothingOnAnyExecutor) {
  struct NoStdException {
    std::vector<int> owned = {1};
  };
  const auto set = workloads::generate("liquid", 9000, 1);
  // Many workers throw at once, of which the caller gets one.
  const auto visit_and_throw = [&](const Settings& settings) {
    Searcher searcher(settings);
    for (const std::size_t period : {1, 1000, 8999, 10'000}) {
      std::array<double, 1> rows{};
      const auto count = [&](const Neighborhood& row) {
        row.add(0, 1);
        if ((row.row + 1) % period == 0) throw NoStdException();
      };
      if (period > set.points.size()) {
        searcher.visit(set.points, 1.5, {}, count, rows);
        EXPECT_EQ(rows[0], set.points.size());
      } else {
        EXPECT_THROW(searcher.visit(set.points, 1.5, {}, count, rows), NoStdException);
      }
    }
  };
  ThreadExecutor threads(7);
  std::vector<Settings> machines = {{.executor = &threads}};
  for (const std::string_view name : executor_names())
    machines.push_back({.threads = 2, .executor = std::string(name)});
  for (const Settings& settings : machines) {
    visit_and_throw(settings);  // A runtime may keep what it makes at its first use.
    const std::int64_t live = live_allocations();
    visit_and_throw(settings);
    EXPECT_EQ(live_allocations(), live) << "on " << &settings - machines.data();
  }
}

}  // namespace
}  // namespace nearcell::test
