#include "runner.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <limits>

#include "base/limits.hpp"
#include "scalars.hpp"

namespace nearcell::python {

namespace {

/// A check takes the GIL, for which it may have to wait 5 ms.
constexpr std::int64_t kMillisecondsBetweenChecks = 100;

/// Several times as quick to read as std::chrono::steady_clock.
std::int64_t coarse_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
}

/// Python runs signal handlers on no other.
bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

bool signal_handler_raised() {
  const PyGILState_STATE gil = PyGILState_Ensure();
  const bool raised = PyErr_CheckSignals() != 0;
  PyGILState_Release(gil);
  return raised;
}

}  // namespace

Resources resources_from(nb::handle threads, nb::handle memory_limit, nb::handle entry_limit) {
  constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
  // As in memory_limit=8e9.
  const auto limit_from = [](nb::handle value, const char* name) {
    const bool is_whole = PyFloat_Check(value.ptr()) && nb::cast<bool>(value.attr("is_integer")());
    return integer_from(is_whole ? nb::object(nb::int_(value)) : nb::borrow(value), name, 1, kAny);
  };
  Resources resources;
  if (!threads.is_none())
    resources.threads = static_cast<int>(integer_from(threads, "threads", 1, kMaxThreads));
  if (!memory_limit.is_none()) resources.memory_limit = limit_from(memory_limit, "memory_limit");
  if (!entry_limit.is_none()) resources.entry_limit = limit_from(entry_limit, "entry_limit");
  return resources;
}

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is shutting down, and has begun to unwind this thread through frames that forbid it.
    // Waiting for the process to end is what Python itself does from 3.14 on.
    for (;;) pause();
  }
}

Settings Runner::settings() {
  return {.executor = executor_.get(),
          .memory_limit = resources_.memory_limit,
          .entry_limit = resources_.entry_limit,
          .should_stop = [this] { return should_stop(); }};
}

bool Runner::should_stop() {
  if (interrupted_.load(std::memory_order_relaxed)) return true;
  if (std::this_thread::get_id() != caller_) return false;
  const std::int64_t now = coarse_milliseconds();
  if (now < next_check_) return false;
  const bool stop = next_check_ != 0 && on_main_thread() && signal_handler_raised();
  next_check_ = now + kMillisecondsBetweenChecks;
  if (stop) interrupted_ = true;
  return stop;
}

std::unique_ptr<PooledSearcher> PooledSearcher::borrow(const Resources& resources,
                                                       std::size_t points) {
  const ReuseKey key = {ReuseKey::Kind::kSearcher,
                        size_class_of(points),
                        {static_cast<std::uint64_t>(resources.threads), resources.memory_limit,
                         resources.entry_limit}};
  return reuse_or_make<PooledSearcher>(key, resources);
}

}  // namespace nearcell::python
