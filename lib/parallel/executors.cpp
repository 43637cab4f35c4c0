#include "parallel/executors.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/control_groups.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/settings.hpp"

#if NEARCELL_WITH_OPENMP
#include <omp.h>
#else
extern "C" int omp_in_parallel();
#endif
// The host may use OpenMP although this build does not.
#pragma weak omp_in_parallel

namespace nearcell {

namespace {

class SerialExecutor final : public Executor {
 public:
  [[nodiscard]] int concurrency() const override { return 1; }

  void run(std::size_t count, Task& task) override {
    for (std::size_t index = 0; index < count; ++index) task(index, 0);
  }
};

using MakeExecutor = std::unique_ptr<Executor> (*)(int threads);

int forks = 0;  // Written only in a new child, which has one thread.
// From the start, since the host may use the runtimes and fork before its first search.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++forks; });

/// Makes an executor at its first use, or a thread pool in a forked child. There oneTBB and OpenMP
/// wait for threads that no longer exist, or for locks that those threads held.
class ForkSafeExecutor final : public Executor {
 public:
  ForkSafeExecutor(MakeExecutor make, int threads) : make_(make), threads_(threads) {}
  ~ForkSafeExecutor() override { abandon_if_inherited(); }

  [[nodiscard]] int concurrency() const override { return current().concurrency(); }
  void run(std::size_t count, Task& task) override { current().run(count, task); }

 private:
  Executor& current() const {
    abandon_if_inherited();
    if (!executor_) {
      executor_ = forks == 0 ? make_(threads_) : make_thread_pool(threads_);
      made_at_depth_ = forks;
    }
    return *executor_;
  }

  /// Its destructor would wait for the parent's threads.
  void abandon_if_inherited() const {
    if (made_at_depth_ != forks) std::ignore = executor_.release();
  }

  MakeExecutor make_;
  int threads_;
  mutable std::unique_ptr<Executor> executor_;
  mutable int made_at_depth_ = 0;
};

struct BuiltIn {
  std::string_view name;
  MakeExecutor make;  // Null for the one that has no threads.
};

constexpr std::array kBuiltIn = {
#if NEARCELL_WITH_TBB
    BuiltIn{"tbb", make_tbb_executor},
#endif
#if NEARCELL_WITH_OPENMP
    BuiltIn{"openmp", make_openmp_executor},
#endif
    BuiltIn{"serial", nullptr},
};

}  // namespace

std::vector<std::string_view> executor_names() {
  std::vector<std::string_view> names(kBuiltIn.size());
  std::ranges::transform(kBuiltIn, names.begin(), &BuiltIn::name);
  return names;
}

std::unique_ptr<Executor> make_executor(std::string_view name, int threads) {
  if (threads < 0 || threads > kMaxThreads) {
    throw InputError(message("threads is ", threads, ", but must be from 1 to ", kMaxThreads,
                             ", or 0 for the default"));
  }
  for (const BuiltIn& executor : kBuiltIn) {
    if (!name.empty() && name != executor.name) continue;
    if (executor.make == nullptr) return std::make_unique<SerialExecutor>();
    return std::make_unique<ForkSafeExecutor>(executor.make, threads);
  }
  throw InputError(
      message("no executor is named '", name, "'; this build has ", joined(executor_names())));
}

int fork_depth() { return forks; }

int default_threads(int cpus) {
  cpus = std::min(cpus, control_group_limits().cpus);
  const char* text = std::getenv("OMP_NUM_THREADS");
  // The variable may list a count for each level of nesting. The first is the one that applies.
  const long asked = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return asked > 0 ? static_cast<int>(std::min<long>(asked, cpus)) : cpus;
}

bool inside_openmp_region() { return omp_in_parallel != nullptr && omp_in_parallel() != 0; }

#if !NEARCELL_WITH_TBB
bool inside_tbb_task() { return false; }
#endif

}  // namespace nearcell
