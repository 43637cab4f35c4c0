// How many threads a search takes, and from whom.
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <latch>
#include <mutex>

#include "base/control_groups.hpp"
#include "parallel/affinity.hpp"
#include "parallel/executors.hpp"
#include "support/harness.hpp"
#include "workloads/workloads.hpp"

#if NEARCELL_WITH_TBB
#include <oneapi/tbb/info.h>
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

TEST_F(Executors, WorkInAForkedChild) {
  for (const std::string_view name : executor_names()) {
    Searcher inherited({.threads = 2, .executor = std::string(name)});
    NeighborList list;
    inherited.within(set_.points, set_.radius, {.cell = set_.cell}, list);
    const int threads = std::min(inherited.threads(), static_cast<int>(process_cpus().count()));
    const pid_t child = fork();
    if (child == 0) {
      alarm(300);  // Turns a hang into a failure.
      inherited.within(set_.points, set_.radius, {.cell = set_.cell}, list);
      EXPECT_EQ(digest(list), expected_);
      EXPECT_EQ(search(name), threads);
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << name;
  }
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
  setenv("OMP_PROC_BIND", "true", 1);
  expect_one_thread_by_default();
  unsetenv("OMP_PROC_BIND");
  sched_setaffinity(0, sizeof all, &all);
}

#if NEARCELL_WITH_OPENMP
/// Holds every worker until all have come, and notes where each may run.
struct RollCall final : Task {
  explicit RollCall(int workers) : everyone(workers) {}

  void operator()(std::size_t, int) noexcept override {
    everyone.arrive_and_wait();
    const std::scoped_lock lock(mutex);
    cpus |= affinity_of(kThisThread);
  }

  std::latch everyone;
  std::mutex mutex;
  CpuSet cpus;
};

/// For a child of the test, which has the same CPUs until OpenMP binds it.
bool uses_the_cpus_of_the_parent(std::string_view name, [[maybe_unused]] bool host_uses_tbb) {
  alarm(300);  // Turns a hang into a failure.
  int host_threads = 0;
#pragma omp parallel reduction(+ : host_threads)  // LLVM's runtime binds only now.
  ++host_threads;
#if NEARCELL_WITH_TBB
  if (host_uses_tbb) tbb::info::default_concurrency();
#endif
  const CpuSet bound = affinity_of(kThisThread);
  const auto executor = make_executor(name, 0);
  const int workers = executor->concurrency();
  RollCall roll_call(workers);
  executor->run(workers, roll_call);
  return workers == host_threads && roll_call.cpus == affinity_of(getppid()) &&
         affinity_of(kThisThread) == bound;
}

TEST(DefaultThreads, UseAllCpusAlthoughOpenMpBindsTheMainThread) {
  const CpuSet all = process_cpus();
  if (std::getenv("OMP_NUM_THREADS") != nullptr ||
      static_cast<int>(all.count()) > control_group_limits().cpus)
    GTEST_SKIP() << "the threads are limited here";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const auto& [variable, value] :
       {std::pair{"OMP_PROC_BIND", "true"}, {"OMP_PLACES", "cores"}}) {
    setenv(variable, value, 1);
    for (const std::string_view name : executor_names()) {
      if (name == "serial") continue;
      for (const bool host_uses_tbb : {false, true}) {
        EXPECT_EXIT(_exit(uses_the_cpus_of_the_parent(name, host_uses_tbb) ? 0 : 1),
                    ::testing::ExitedWithCode(0), "")
            << name << " under " << variable;
      }
    }
    unsetenv(variable);
  }
}
#endif

}  // namespace
}  // namespace nearcell::test
