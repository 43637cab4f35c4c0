#include "fork_safe_executor.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "parallel/executors.hpp"

namespace nearcell::python {

namespace {

int forks = 0;  // Written only in a new child, which has one thread.

int usable_cpus() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

/// The calling thread is worker 0. The others start with the first loop, and sleep between loops.
class PlainThreads final : public Executor {
 public:
  explicit PlainThreads(int threads)
      : size_(threads > 0 ? std::min(threads, usable_cpus()) : default_threads(usable_cpus())) {}

  ~PlainThreads() override {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    started_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] int concurrency() const override { return size_; }

  void run(std::size_t count, Task& task) override {
    start_threads();
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    next_ = 0;
    ++loops_;
    started_.notify_all();
    work(lock, 0);
    task_ = nullptr;  // A thread that wakes from now on is too late, and is not waited for.
    finished_.wait(lock, [&] { return working_ == 0; });
  }

 private:
  void start_threads() {
    try {
      for (auto worker = static_cast<int>(threads_.size()) + 1; worker < size_; ++worker)
        threads_.emplace_back([this, worker] { serve(worker); });
    } catch (const std::system_error&) {
      // The threads that did start do all the work.
    }
  }

  void serve(int worker) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t served = 0;;) {
      started_.wait(lock, [&] { return closing_ || (task_ != nullptr && loops_ != served); });
      if (closing_) return;
      served = loops_;
      work(lock, worker);
      if (working_ == 0) finished_.notify_one();
    }
  }

  void work(std::unique_lock<std::mutex>& lock, int worker) {
    Task& task = *task_;
    const std::size_t count = count_;
    ++working_;
    lock.unlock();
    for (std::size_t index = next_++; index < count; index = next_++) task(index, worker);
    lock.lock();
    --working_;
  }

  int size_;
  std::vector<std::thread> threads_;
  std::atomic<std::size_t> next_ = 0;
  std::condition_variable started_;
  std::condition_variable finished_;
  std::mutex mutex_;  // Guards what follows.
  Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::uint64_t loops_ = 0;
  int working_ = 0;
  bool closing_ = false;
};

}  // namespace

void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

int fork_depth() { return forks; }

Executor& ForkSafeExecutor::current() const {
  abandon_if_inherited();
  if (!executor_) {
    executor_ = forks == 0 ? make_executor({}, threads_) : std::make_unique<PlainThreads>(threads_);
    made_at_depth_ = forks;
  }
  return *executor_;
}

void ForkSafeExecutor::abandon_if_inherited() const {
  // Its destructor would wait for the parent's threads.
  if (made_at_depth_ != forks) std::ignore = executor_.release();
}

}  // namespace nearcell::python
