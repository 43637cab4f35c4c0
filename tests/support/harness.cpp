#include "support/harness.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#if NEARCELL_WITH_TBB
#include <oneapi/tbb/global_control.h>
#endif

namespace nearcell::test {

namespace {

Rows indices_only(Rows rows) {
  for (auto& row : rows) {
    for (Entry& entry : row) entry = {.index = entry.index};
  }
  return rows;
}

void expect_summary(const Summary& summary, const Problem& problem, const Rows& expected) {
  std::uint64_t pairs = 0;
  long double sum = 0;
  for (std::size_t i = problem.first_row(); i < problem.first_row() + expected.size(); ++i) {
    for (const Entry& entry : expected[i - problem.first_row()]) {
      const auto j = static_cast<std::size_t>(entry.index - problem.first_number);
      if (!problem.queries && (j < i || (j == i && entry.shift < Shift{}))) continue;
      ++pairs;
      sum += entry.distance;
    }
  }
  EXPECT_EQ(summary.entries, count_entries(expected));
  EXPECT_EQ(summary.pairs, pairs);
  EXPECT_NEAR(summary.distance_sum, static_cast<double>(sum), static_cast<double>(sum) * 1e-12);
}

Points labelled(Points points, const Labels& labels) {
  if (labels.types.size() == points.size()) points = points.with_types(labels.types);
  if (labels.radii.size() == points.size()) points = points.with_radii(labels.radii);
  if (!labels.ids.empty()) points = points.with_ids(labels.ids);
  if (!labels.images.empty()) points = points.with_images(labels.images);
  return points;
}

Rows visited(Searcher& searcher, const Problem& problem, std::size_t count) {
  Rows rows(count);
  std::array<double, 1> visits{};
  const auto keep = [&](const Neighborhood& row) {
    row.add(0, 1);
    for (std::size_t k = 0; k < row.size(); ++k) {
      rows.at(row.row - problem.first_row())
          .push_back(
              {row.indices[k], row.shifts[k], std::sqrt(row.squared_distances[k]), row.vectors[k]});
    }
  };
  searcher.visit(points_of(problem), cutoff_of(problem), options_of(problem, true), keep, visits);
  EXPECT_EQ(visits[0], count);
  return rows;
}

}  // namespace

Points points_of(const Problem& problem) {
  const Points points = labelled(view(problem.points, problem.dimension), problem.labels)
                            .numbered_from(problem.first_number);
  return problem.owned && !problem.queries ? points.with_owned(*problem.owned) : points;
}

Cutoff cutoff_of(const Problem& problem) {
  switch (problem.rule) {
    case Rule::kTypes:
      return Cutoff::by_type(problem.table);
    case Rule::kSum:
      return Cutoff::sum_of_radii();
    case Rule::kMax:
      return Cutoff::max_of_radii();
    case Rule::kOwn:
      return Cutoff::query_radius();
    default:
      return problem.radius;
  }
}

Points view(const std::vector<Point>& points, std::size_t dimension) {
  return Points::strided(points.empty() ? nullptr : points[0].data(), points.size(), dimension,
                         sizeof(Point));
}

WithinOptions options_of(const Problem& problem, bool outputs) {
  WithinOptions options{.half = problem.half && !problem.half_by_id,
                        .half_by_id = problem.half_by_id,
                        .inclusive = problem.inclusive,
                        .include_self = problem.include_self,
                        .exclusions = Exclusions(problem.exclusions),
                        .shifts = outputs,
                        .distances = outputs,
                        .vectors = outputs};
  if (problem.queries) {
    options.queries = labelled(view(*problem.queries, problem.dimension), problem.query_labels);
    if (problem.owned) options.queries = options.queries->with_owned(*problem.owned);
  }
  if (problem.rows) options.rows = {(*problem.rows)[0], (*problem.rows)[1]};
  if (!problem.cell) return options;
  const Matrix& m = *problem.cell;
  const auto [a, b, c] = problem.periodic;
  const bool flat = problem.dimension == 2;
  options.cell =
      flat ? Cell{m[0][0], m[0][1], m[1][0], m[1][1]} : Cell::from_vectors(m[0], m[1], m[2]);
  options.periodic = flat ? Periodic(a, b) : Periodic(a, b, c);
  return options;
}

Rows to_rows(const NeighborList& list) {
  Rows rows(list.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    for (std::size_t k = 0; k < list[i].size(); ++k) {
      Entry& entry = rows[i].emplace_back();
      entry.index = list[i][k];
      if (list.shifts(i).size() > 0) entry.shift = list.shifts(i)[k];
      if (!list.distances(i).empty()) entry.distance = list.distances(i)[k];
      if (!list.vectors(i).empty()) entry.vector = list.vectors(i)[k];
    }
  }
  EXPECT_EQ(list.entries(), count_entries(rows));
  return rows;
}

Rows to_rows(const CsrList& list) {
  Rows rows(list.size());
  std::size_t e = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    EXPECT_EQ(list.offsets()[i], e);
    for (const std::int32_t j : list[i]) {
      Entry& entry = rows[i].emplace_back();
      entry.index = j;
      for (std::size_t c = 0; c < list.dimension(); ++c) {
        if (!list.shifts().empty()) entry.shift[c] = list.shifts()[e * list.dimension() + c];
        if (!list.vectors().empty()) entry.vector[c] = list.vectors()[e * list.dimension() + c];
      }
      if (!list.distances().empty()) entry.distance = list.distances()[e];
      ++e;
    }
  }
  EXPECT_EQ(list.entries(), e);
  return rows;
}

NearestOptions nearest_options_of(const Problem& problem, std::optional<double> max_distance) {
  const WithinOptions options = options_of(problem, true);
  return {.cell = options.cell,
          .periodic = options.periodic,
          .queries = options.queries,
          .rows = options.rows,
          .max_distance = max_distance,
          .include_self = problem.include_self,
          .shifts = true,
          .vectors = true};
}

Rows to_rows(const NearestList& list) {
  Rows rows(list.size());
  for (std::size_t e = 0; e < list.indices().size(); ++e) {
    Entry entry{.index = list.indices()[e], .distance = list.distances()[e]};
    for (std::size_t c = 0; c < list.dimension(); ++c) {
      if (!list.shifts().empty()) entry.shift[c] = list.shifts()[e * list.dimension() + c];
      if (!list.vectors().empty()) entry.vector[c] = list.vectors()[e * list.dimension() + c];
    }
    auto& row = rows[e / list.k()];
    if (entry.index >= 0 && row.size() == e % list.k()) {
      row.push_back(entry);
    } else {
      EXPECT_EQ(entry, (Entry{.index = -1, .distance = INFINITY}));
    }
  }
  return rows;
}

::testing::AssertionResult same_rows(const Rows& actual, const Rows& expected) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << actual.size() << " rows, not " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    const auto [got, wanted] = std::ranges::mismatch(actual[i], expected[i]);
    auto failure = ::testing::AssertionFailure() << "row " << i << " has " << actual[i].size()
                                                 << " entries of " << expected[i].size();
    if (got != actual[i].end()) failure << "\n  got      " << *got;
    if (wanted != expected[i].end()) failure << "\n  expected " << *wanted;
    return failure;
  }
  return ::testing::AssertionSuccess();
}

void expect_all_forms(Searcher& searcher, Results& results, const Problem& problem,
                      const Rows& expected) {
  const Points points = points_of(problem);
  const Cutoff cutoff = cutoff_of(problem);
  ASSERT_TRUE(same_rows(visited(searcher, problem, expected.size()), expected));
  for (const bool outputs : {true, false}) {
    const WithinOptions options = options_of(problem, outputs);
    const Rows& wanted = outputs ? expected : indices_only(expected);
    searcher.within(points, cutoff, options, results.rows);
    ASSERT_TRUE(same_rows(to_rows(results.rows), wanted));
    searcher.within(points, cutoff, options, results.csr);
    ASSERT_TRUE(same_rows(to_rows(results.csr), wanted));
    searcher.within(points, cutoff, options, results.summary);
    expect_summary(results.summary, problem, expected);
    EXPECT_EQ(digest(results.rows), results.summary.digest);
    EXPECT_EQ(digest(results.csr), results.summary.digest);
  }
  searcher.within(points, cutoff, options_of(problem, false), results.counts);
  EXPECT_EQ(results.counts.entries(), count_entries(expected));
  EXPECT_TRUE(std::ranges::equal(
      results.counts.counts(), expected,
      [](std::int64_t count, const auto& row) { return count == std::ssize(row); }));
}

Rows checked(const Problem& problem) {
  Rows expected = brute_force(problem);
  Results results;
  ThreadExecutor host(3);
  for (const std::string_view simd : simd_names()) {
    SCOPED_TRACE(simd);
    Settings settings{.simd = std::string(simd)};
    // The build for the thread sanitizer has no threads of its own.
    if (executor_names().front() == "serial") settings.executor = &host;
    Searcher searcher(settings);
    expect_all_forms(searcher, results, problem, expected);
  }
  return expected;
}

std::uint64_t first_seed(int batch) {
  const int run = GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 0;
  return static_cast<std::uint64_t>(run) * 1'000'000 + static_cast<std::uint64_t>(batch) * 10'000;
}

EveryMachine::EveryMachine() {
#if NEARCELL_WITH_TBB
  keep_alive_.push_back(
      std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, 7));
#endif
  for (const std::string_view target : simd_names()) {
    const std::string simd(target);
    for (const int threads : {1, 2, 7}) {
      const std::string label = " on " + simd + " with " + std::to_string(threads);
      for (const std::string_view name : executor_names()) {
        settings.push_back({std::string(name) + label,
                            {.threads = threads, .executor = std::string(name), .simd = simd}});
        EXPECT_EQ(Searcher(settings.back().second).threads(), name == "serial" ? 1 : threads);
      }
      const auto host = std::make_shared<ThreadExecutor>(threads);
      keep_alive_.push_back(host);
      settings.push_back({"host" + label, {.executor = host.get(), .simd = simd}});
    }
  }
}

void ThreadExecutor::run(std::size_t count, Task& task) {
  ++loops_;
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(threads_));
  for (int worker = 0; worker < threads_; ++worker) {
    threads.emplace_back([&, worker] {
      for (std::size_t index = next++; index < count; index = next++) task(index, worker);
    });
  }
}

}  // namespace nearcell::test
