// The workers of one search: parallel loops that may throw, and scratch memory for each worker.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/arena.hpp"
#include "base/float_mode.hpp"
#include "base/stop_check.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/settings.hpp"

namespace nearcell {

struct alignas(2 * kCacheLine) Worker {
  int id = 0;
  Arena scratch;
  StopCheck stop;
};

/// What items of each kind cost, where searching one point of an ordinary set costs 1.
namespace work {
inline constexpr double kBoxQuery = 8;
inline constexpr double kPointOfBatch = 4;
inline constexpr double kMotionCheck = 1.0 / 4;
inline constexpr double kNearestEntry = 1.0 / 8;
inline constexpr double kWrittenEntry = 1.0 / 16;
inline constexpr double kCopiedNumber = 1.0 / 64;
inline constexpr double kPossiblePair = 1.0 / 15'000;
}  // namespace work

class Team {
 public:
  /// Less work than this is not worth waking threads for.
  static constexpr std::size_t kMinSharedWork = 2048;

  static bool is_worth_threads(std::size_t items, double cost) {
    return static_cast<double>(items) * cost > kMinSharedWork;
  }

  /// Throws InputError for an invalid executor or number of threads.
  explicit Team(Settings settings);

  /// Chooses the workers for loops over so many `items`, each of which costs so much. For little
  /// work that is the calling thread, and the executor is left alone.
  Team& assemble(std::size_t items, double cost = 1);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Executor& executor() const { return executor_; }

  /// Gives each worker the scratch that the busiest needed, since any may get that task next time.
  /// Past a bound, such a task borrows the rest from the team.
  void equalize_scratch();

  [[nodiscard]] int size() const { return size_; }
  /// The worker that the calling thread is between loops.
  [[nodiscard]] const Worker& leader() const { return workers_[0]; }

  /// A task size that cuts `items` into `per_worker` tasks a worker, but not under `least`.
  [[nodiscard]] std::size_t task_size(std::size_t items, std::size_t per_worker,
                                      std::size_t least) const {
    const std::size_t tasks = size_ == 1 ? 1 : static_cast<std::size_t>(size_) * per_worker;
    return std::max(divide_up(items, tasks), least);
  }

  /// Calls body(index, worker) for each index under `count`. If calls throw, rethrows the exception
  /// of the lowest index, so that errors do not depend on scheduling.
  template <class Body>
  void for_each(std::size_t count, const Body& body) {
    if (size_ == 1 || count <= 1) {
      for (std::size_t index = 0; index < count; ++index) call(body, index, workers_[0]);
      return;
    }
    // Thousands of tiny tasks a worker would cost more to hand out than to run.
    const std::size_t step = task_size(count, kMaxTasksPerWorker, 1);
    const auto batch = [&](std::size_t task, Worker& worker) {
      for (std::size_t index = task * step; index < std::min(count, (task + 1) * step); ++index) {
        call(body, index, worker);
      }
    };
    Loop<decltype(batch)> loop(*this, batch, count);
    executor_.run(divide_up(count, step), loop);
    if (loop.error) std::rethrow_exception(loop.error);
  }

  /// Calls body(begin, end), or body(begin, end, worker), for ranges that together cover `size`
  /// items of light work.
  template <class Body>
  void for_ranges(std::size_t size, const Body& body) {
    const std::size_t step = task_size(size, 2, 2048);
    for_each(divide_up(size, step), [&](std::size_t range, Worker& worker) {
      const std::size_t end = std::min(size, (range + 1) * step);
      if constexpr (std::invocable<Body, std::size_t, std::size_t>) {
        body(range * step, end);
      } else {
        body(range * step, end, worker);
      }
    });
  }

  template <class T>
  void fill(std::span<T> values, const T& value) {
    for_ranges(values.size(), [&](std::size_t begin, std::size_t end) {
      std::fill(&values[begin], values.data() + end, value);
    });
  }

  /// Copies `values` into `memory`.
  template <class T>
  std::span<T> copy(std::span<const T> values, Buffer<T>& memory) {
    const std::span copy = memory.sized(values.size());
    for_ranges(values.size(), [&](std::size_t begin, std::size_t end) {
      std::copy(values.data() + begin, values.data() + end, copy.data() + begin);
    });
    return copy;
  }

  /// Throws Stopped if the host has asked for that. Long loops call it between small steps.
  void check_stop() const { stop_check().now(); }
  [[nodiscard]] StopCheck stop_check() const { return StopCheck(settings_.should_stop); }

 private:
  static constexpr std::size_t kMaxTasksPerWorker = 128;

  template <class Body>
  struct Loop final : Task {
    Loop(Team& team, const Body& body, std::size_t count) : team(team), body(body), failed(count) {}

    void operator()(std::size_t index, int worker) noexcept override {
      if (index > failed.load(std::memory_order_relaxed)) return;
      try {
        const StandardFloatMode mode;
        body(index, team.worker_named(worker));
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index < failed.load(std::memory_order_relaxed)) {
          failed.store(index, std::memory_order_relaxed);
          error = std::current_exception();
        }
      }
    }

    Team& team;
    const Body& body;
    std::atomic<std::size_t> failed;
    std::mutex mutex;
    std::exception_ptr error;
  };

  template <class Body>
  static void call(const Body& body, std::size_t index, Worker& worker) {
    struct ClearAtEnd {
      Arena& scratch;
      ~ClearAtEnd() { scratch.clear(); }
    } const guard{worker.scratch};
    body(index, worker);
  }

  Worker& worker_named(int id);

  Settings settings_;
  std::unique_ptr<Executor> built_in_;
  Executor& executor_;
  SharedChunks shared_chunks_;
  std::vector<Worker> workers_;
  int size_ = 0;
};

/// Tells Settings::on_progress how far a loop has come.
class Progress {
 public:
  Progress(const Team& team, std::size_t items)
      : report_(team.settings().on_progress), items_(items) {}

  void add(std::size_t items) {
    if (report_) report_(static_cast<double>(done_ += items) / static_cast<double>(items_));
  }

 private:
  const std::function<void(double)>& report_;
  std::size_t items_;
  std::atomic<std::size_t> done_ = 0;
};

/// A value for each worker, each on cache lines of its own.
template <class T>
class PerWorker {
 public:
  /// A value that is a container keeps its memory.
  void reset(const Team& team) { slots_.assign(static_cast<std::size_t>(team.size()), {}); }

  T& operator[](const Worker& worker) { return slots_[static_cast<std::size_t>(worker.id)].value; }

  template <class Use>
  void for_each(const Use& use) const {
    for (const Slot& slot : slots_) use(slot.value);
  }

  /// Folds the values with merge(total, value).
  template <class Merge>
  [[nodiscard]] T merged(const Merge& merge) const {
    T total{};
    for_each([&](const T& value) { std::invoke(merge, total, value); });
    return total;
  }

 private:
  struct alignas(2 * kCacheLine) Slot {
    T value{};
  };
  std::vector<Slot> slots_;
};

}  // namespace nearcell
