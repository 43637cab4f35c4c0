// Measurements other than a plain time.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

#include "nearcell/executor.hpp"

namespace nearcell::bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The time that `call` takes, in seconds.
template <class Call>
double seconds_of(const Call& call) {
  const auto start = Clock::now();
  call();
  return seconds_since(start);
}

/// The least of that, over calls for about `seconds`. Only a very long call is made just once.
template <class Call>
double best_seconds(double seconds, const Call& call) {
  const auto start = Clock::now();
  double best = seconds_of(call);
  for (bool again = best < 20 * seconds; again; again = seconds_since(start) < seconds)
    best = std::min(best, seconds_of(call));
  return best;
}

/// Claims to have many threads, but runs the tasks one at a time and times each. Loops follow one
/// another, so the longest chain is the serial code plus the longest task of each loop.
class TaskTimer final : public Executor {
 public:
  explicit TaskTimer(int threads) : threads_(threads) {}

  [[nodiscard]] int concurrency() const override { return threads_; }
  void run(std::size_t count, Task& task) override;

  /// Times one search. Over repeats of the same search, each task keeps its best time.
  template <class Search>
  void time(const Search& search) {
    next_stage_ = 0;
    serial_start_ = Clock::now();
    search();
    record(stage(1)[0], serial_start_);
  }

  [[nodiscard]] double total_work() const;
  [[nodiscard]] double longest_chain() const;

 private:
  std::vector<double>& stage(std::size_t tasks);
  static void record(double& best, Clock::time_point start);

  int threads_;
  std::vector<std::vector<double>> stages_;
  std::size_t next_stage_ = 0;
  Clock::time_point serial_start_;
};

/// Measures how far resident memory rises above its level at construction. Linux only.
class PeakMemory {
 public:
  /// Must be called before any thread starts.
  static void prepare();

  PeakMemory();
  [[nodiscard]] double bytes() const;

 private:
  double start_;
};

}  // namespace nearcell::bench
