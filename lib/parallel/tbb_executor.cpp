#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>

#include "base/control_groups.hpp"
#include "parallel/affinity.hpp"
#include "parallel/executors.hpp"

namespace nearcell {

namespace {

/// Runs in an arena of its own. All arenas draw on one set of threads, so a call from a host's TBB
/// task adds none.
class TbbExecutor final : public Executor {
 public:
  explicit TbbExecutor(int threads) : asked_(threads) {}

  [[nodiscard]] int concurrency() const override {
    if (asked_ == 1 || inside_openmp_region()) return 1;
    if (threads_ == 0) {
      // TBB prints a warning when an arena asks for more threads than the process is allowed.
      const auto allowed = static_cast<int>(
          tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
      threads_ = std::min(allowed,
                          asked_ > 0 ? asked_ : default_threads(tbb::info::default_concurrency()));
    }
    return threads_;
  }

  void run(std::size_t count, Task& task) override {
    if (!arena_.is_active()) arena_.initialize(threads_);
    arena_.execute([&] {
      // Isolated, so that a host that cancels its own tasks cannot leave rows unwritten.
      tbb::task_group_context context(tbb::task_group_context::isolated);
      // A visitor may wait for TBB tasks of its own, and its thread must not start another of ours
      // meanwhile: both would have the same worker's scratch.
      const auto run_one = [&](std::size_t index) {
        tbb::this_task_arena::isolate(
            [&] { task(index, tbb::this_task_arena::current_thread_index()); });
      };
      tbb::parallel_for(std::size_t{0}, count, run_one, tbb::simple_partitioner(), context);
    });
  }

 private:
  int asked_;
  mutable int threads_ = 0;
  tbb::task_arena arena_;
};

/// TBB reads the main thread's affinity once, at its first use, and runs its threads on those CPUs.
/// So if OpenMP has bound that thread, it is unbound for that moment. That comes too late if the
/// host has already used TBB.
bool start_tbb_on_all_cpus() {
  const CpuSet all = process_cpus();
  const CpuSet bound = affinity_of(getpid());
  if (bound == all) return true;
  set_affinity(getpid(), all);
  const int seen = tbb::info::default_concurrency();
  set_affinity(getpid(), bound);
  return seen >= std::min(static_cast<int>(all.count()), control_group_limits().cpus);
}

}  // namespace

std::unique_ptr<Executor> make_tbb_executor(int threads) {
  static const bool tbb_has_all_cpus = start_tbb_on_all_cpus();
  if (!tbb_has_all_cpus) return make_thread_pool(threads);
  return std::make_unique<TbbExecutor>(threads);
}

bool inside_tbb_task() { return tbb::task::current_context() != nullptr; }

}  // namespace nearcell
