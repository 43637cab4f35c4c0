// How many threads a search takes, and from whom.
#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

#if NEARCELL_WITH_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>
#endif

namespace nearcell::test {
namespace {

class Executors : public ::testing::Test {
 protected:
  /// Searches from the calling thread, and returns the threads that it was allowed.
  int search(std::string_view executor) const {
    Searcher searcher({.threads = 2, .executor = std::string(executor)});
    NeighborList list;
    searcher.within(set_.points, set_.radius, {.cell = set_.cell}, list);
    EXPECT_EQ(digest(list), expected_);
    return searcher.threads();
  }

  workloads::Workload set_ = workloads::generate("liquid", 6912, 1);
  std::uint64_t expected_ =
      digest(within(set_.points, set_.radius, {.cell = set_.cell}, {.executor = "serial"}));
};

TEST_F(Executors, TinySearchesLeaveThemAlone) {
  ThreadExecutor executor(4);
  const auto crystal = workloads::generate("crystal", 250, 1);
  within<CsrList>(crystal.points, crystal.radius, {.cell = crystal.cell, .shifts = true},
                  {.executor = &executor});
  EXPECT_EQ(executor.loops(), 0);
  within(set_.points, set_.radius, {}, {.executor = &executor});
  EXPECT_GT(executor.loops(), 0);
}

TEST_F(Executors, ManySearchersRunAtOnce) {
  for (const std::string_view name : executor_names()) {
    std::vector<std::jthread> threads(5);
    for (auto& thread : threads) thread = std::jthread([&] { search(name); });
  }
}

TEST_F(Executors, AVisitorMaySearch) {
  for (const std::string_view outer : executor_names()) {
    std::atomic<int> searches = 0;
    const auto visitor = [&](const Neighborhood& row) {
      if (row.row % 3000 != 0) return;
      for (const std::string_view inner : executor_names()) search(inner);
      ++searches;
    };
    Searcher({.threads = 2, .executor = std::string(outer)}).visit(set_.points, 1, {}, visitor);
    EXPECT_EQ(searches, 3);
  }
}

TEST_F(Executors, FarMoreWorkersThanCores) {
  ThreadExecutor executor(128);
  EXPECT_EQ(digest(within<CsrList>(set_.points, set_.radius, {.cell = set_.cell},
                                   {.executor = &executor})),
            expected_);
}

TEST_F(Executors, ABrokenOneIsAnError) {
  class OffByOne final : public Executor {
    [[nodiscard]] int concurrency() const override { return 2; }
    void run(std::size_t count, Task& task) override {
      for (std::size_t index = 0; index < count; ++index) task(index, 2);
    }
  } off_by_one;
  ThreadExecutor idle(0);
  EXPECT_TRUE(fails_with<InputError>([&] { within(set_.points, 1, {}, {.executor = &off_by_one}); },
                                     {"worker 2"}));
  EXPECT_TRUE(fails_with<InputError>([&] { within(set_.points, 1, {}, {.executor = &idle}); },
                                     {"concurrency is 0"}));
}

#if NEARCELL_WITH_OPENMP
TEST_F(Executors, TakeOneThreadInsideAnOpenMpRegion) {
  for (const std::string_view name : executor_names()) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads += search(name);
    EXPECT_EQ(threads, 2) << name;
  }
}
#endif

#if NEARCELL_WITH_TBB
TEST_F(Executors, AddNoThreadsInsideATbbTask) {
  for (const std::string_view name : executor_names()) {
    tbb::parallel_for(0, 4, [&](int) { EXPECT_LE(search(name), name == "tbb" ? 2 : 1); });
  }
}

TEST_F(Executors, FinishAlthoughTheHostCancelsItsTasks) {
  tbb::task_group_context host;
  const auto task = [&](int) {
    host.cancel_group_execution();
    search("tbb");
  };
  tbb::parallel_for(0, 1, task, host);
}

// A thread that waits in TBB takes up other tasks. One of the same search would reuse its scratch.
TEST_F(Executors, AVisitorMayWaitForTbbTasks) {
  std::array<std::atomic<int>, 2> calls_open{};
  std::atomic<bool> first = true;
  std::atomic<bool> waited = false;
  const auto visitor = [&](const Neighborhood& row) {
    ASSERT_EQ(++calls_open.at(row.worker), 1);
    if (first.exchange(false)) {
      tbb::task_group group;
      const std::jthread slow([pending = group.defer([] {})]() mutable {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        pending = {};
      });
      group.wait();
      waited = true;
      waited.notify_all();
    }
    waited.wait(false);  // The other worker must leave it tasks to take.
    --calls_open.at(row.worker);
  };
  Searcher({.threads = 2, .executor = "tbb"}).visit(set_.points, 1, {}, visitor);
}
#endif

/// Runs in a new process, since the runtimes read their surroundings once.
void expect_one_thread_by_default() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const std::string_view name : executor_names()) {
    EXPECT_EXIT(std::exit(Searcher({.executor = std::string(name)}).threads()),
                ::testing::ExitedWithCode(1), "");
  }
}

TEST(DefaultThreads, FollowOmpNumThreads) {
  setenv("OMP_NUM_THREADS", "1,4", 1);
  expect_one_thread_by_default();
  unsetenv("OMP_NUM_THREADS");
}

TEST(DefaultThreads, FollowTheAffinityMask) {
  cpu_set_t all;
  cpu_set_t one;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  expect_one_thread_by_default();
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace
}  // namespace nearcell::test
