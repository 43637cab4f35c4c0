// Runs the library without the GIL, and stops it for Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <thread>

#include "nearcell/search.hpp"
#include "parallel/executors.hpp"
#include "parallel/team.hpp"
#include "recycler.hpp"

namespace nearcell::python {

namespace nb = nanobind;

/// The part of Settings that Python can choose.
struct Resources {
  int threads = Settings().threads;
  std::uint64_t memory_limit = Settings().memory_limit;
  std::uint64_t entry_limit = Settings().entry_limit;
};

/// From the arguments of these names. None leaves the default.
Resources resources_from(nb::handle threads, nb::handle memory_limit = nb::none(),
                         nb::handle entry_limit = nb::none());

/// As nb::gil_scoped_release, which aborts the process if a daemon thread outlives the interpreter.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// The threads of one Searcher, Grid or VerletList. Use it from one thread at a time.
class Runner {
 public:
  explicit Runner(const Resources& resources)
      : resources_(resources), executor_(make_executor({}, resources.threads)) {}

  /// For an object that this Runner outlives, and that works only inside run().
  [[nodiscard]] Settings settings();

  /// Calls work() without the GIL. If a signal handler raises an exception meanwhile, the library
  /// stops and this throws that exception.
  template <class Work>
  void run(const Work& work) {
    caller_ = std::this_thread::get_id();
    next_check_ = 0;
    interrupted_.store(false, std::memory_order_relaxed);
    try {
      const WithoutGil released;
      work();
    } catch (const std::exception&) {
      if (!interrupted_) throw;
    }
    if (interrupted_) throw nb::python_error();
  }

 private:
  bool should_stop();

  Resources resources_;
  std::unique_ptr<Executor> executor_;
  std::thread::id caller_;
  std::int64_t next_check_ = 0;  // In milliseconds. 0 until the library first asks.
  std::atomic<bool> interrupted_ = false;
};

/// A Searcher with its threads. Each call borrows one, so calls from many threads share nothing.
struct PooledSearcher final : Reusable {
  PooledSearcher(const ReuseKey& key, const Resources& resources)
      : Reusable(key), runner(resources), searcher(runner.settings()), team(runner.settings()) {}

  static std::unique_ptr<PooledSearcher> borrow(const Resources& resources, std::size_t points);

  Runner runner;
  Searcher searcher;
  Team team;  ///< For converting results.
};

}  // namespace nearcell::python
