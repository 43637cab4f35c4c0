#include <omp.h>

#include <algorithm>

#include "base/control_groups.hpp"
#include "parallel/executors.hpp"

namespace nearcell {

namespace {

class OpenMpExecutor final : public Executor {
 public:
  explicit OpenMpExecutor(int threads) : asked_(threads) {}

  [[nodiscard]] int concurrency() const override {
    if (inside_openmp_region() || inside_tbb_task()) {
      threads_ = 1;
    } else {
      threads_ =
          asked_ > 0
              ? asked_
              : std::min({omp_get_max_threads(), omp_get_num_procs(), control_group_limits().cpus});
    }
    return threads_;
  }

  void run(std::size_t count, Task& task) override {
#pragma omp parallel for schedule(nonmonotonic : dynamic) num_threads(threads_)
    for (std::size_t index = 0; index < count; ++index) task(index, omp_get_thread_num());
  }

 private:
  int asked_;
  mutable int threads_ = 1;
};

}  // namespace

std::unique_ptr<Executor> make_openmp_executor(int threads) {
  return std::make_unique<OpenMpExecutor>(threads);
}

}  // namespace nearcell
