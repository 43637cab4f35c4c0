// The workers of one search: parallel loops that may throw, and scratch memory for each worker.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "base/arena.hpp"
#include "base/float_mode.hpp"
#include "base/stop_check.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/executor.hpp"

namespace nearcell {

struct alignas(2 * kCacheLine) Worker {
  int id = 0;
  Arena scratch;
  StopCheck stop;
};

class Team {
 public:
  explicit Team(Executor& executor, std::function<bool()> should_stop = {})
      : executor_(executor), should_stop_(std::move(should_stop)) {}

  /// Chooses the workers for the loops that follow. Unless `shared`, the executor is left alone.
  void assemble(bool shared);

  /// Gives each worker the scratch that the busiest needed, since any may get that task next time.
  /// Past a bound, such a task borrows the rest from the team.
  void settle();

  [[nodiscard]] int size() const { return size_; }
  /// The worker that the calling thread is between loops.
  [[nodiscard]] const Worker& leader() const { return workers_[0]; }
  [[nodiscard]] const std::function<bool()>& should_stop() const { return should_stop_; }

  /// A task size that cuts `items` into `per_worker` tasks a worker, but not under `least`.
  [[nodiscard]] std::size_t share(std::size_t items, std::size_t per_worker,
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
    const std::size_t step = share(count, kMostTasksPerWorker, 1);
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
    const std::size_t step = share(size, 2, 2048);
    for_each(divide_up(size, step), [&](std::size_t range, Worker& worker) {
      const std::size_t end = std::min(size, (range + 1) * step);
      if constexpr (std::invocable<Body, std::size_t, std::size_t>) {
        body(range * step, end);
      } else {
        body(range * step, end, worker);
      }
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
  [[nodiscard]] StopCheck stop_check() const { return StopCheck(should_stop_); }

 private:
  static constexpr std::size_t kMostTasksPerWorker = 128;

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

  Executor& executor_;
  std::function<bool()> should_stop_;
  SharedChunks shared_chunks_;
  std::vector<Worker> workers_;
  int size_ = 0;
};

/// A value for each worker, each on cache lines of its own.
template <class T>
class PerWorker {
 public:
  void reset(const Team& team) { slots_.assign(static_cast<std::size_t>(team.size()), {}); }

  T& operator[](const Worker& worker) { return slots_[static_cast<std::size_t>(worker.id)].value; }

  /// Folds the values with merge(total, value).
  template <class Merge>
  [[nodiscard]] T merged(const Merge& merge) const {
    T total{};
    for (const Slot& slot : slots_) merge(total, slot.value);
    return total;
  }

 private:
  struct alignas(2 * kCacheLine) Slot {
    T value{};
  };
  std::vector<Slot> slots_;
};

}  // namespace nearcell
