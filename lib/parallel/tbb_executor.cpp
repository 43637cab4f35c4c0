#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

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

}  // namespace

std::unique_ptr<Executor> make_tbb_executor(int threads) {
  return std::make_unique<TbbExecutor>(threads);
}

bool inside_tbb_task() { return tbb::task::current_context() != nullptr; }

}  // namespace nearcell
