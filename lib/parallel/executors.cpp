#include "parallel/executors.hpp"

#include <algorithm>
#include <cstdlib>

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

struct BuiltIn {
  std::string_view name;
  std::unique_ptr<Executor> (*make)(int threads);
};

constexpr std::array kBuiltIn = {
#if NEARCELL_WITH_TBB
    BuiltIn{"tbb", make_tbb_executor},
#endif
#if NEARCELL_WITH_OPENMP
    BuiltIn{"openmp", make_openmp_executor},
#endif
    BuiltIn{"serial",
            [](int) -> std::unique_ptr<Executor> { return std::make_unique<SerialExecutor>(); }},
};

}  // namespace

std::vector<std::string_view> executor_names() {
  std::vector<std::string_view> names(kBuiltIn.size());
  std::ranges::transform(kBuiltIn, names.begin(), &BuiltIn::name);
  return names;
}

std::unique_ptr<Executor> make_executor(std::string_view name, int threads) {
  if (threads < 0 || threads > kMostThreads) {
    throw InputError(message("threads is ", threads, ", but must be from 1 to ", kMostThreads,
                             ", or 0 for the default"));
  }
  for (const BuiltIn& executor : kBuiltIn) {
    if (name.empty() || name == executor.name) return executor.make(threads);
  }
  throw InputError(
      message("no executor is named '", name, "'; this build has ", joined(executor_names())));
}

int default_threads(int cpus) {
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
