// Threads of nearcell's own, for a process in which oneTBB or OpenMP cannot supply them.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "parallel/affinity.hpp"
#include "parallel/executors.hpp"

namespace nearcell {

namespace {

/// The calling thread is worker 0. The others start with the first loop, and sleep between loops.
class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(int threads) {
    const auto cpus = static_cast<int>(cpus_.count());
    size_ = threads > 0 ? std::min(threads, cpus) : default_threads(cpus);
  }

  ~ThreadPool() override {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    started_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] int concurrency() const override { return inside_openmp_region() ? 1 : size_; }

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
      return;  // The threads that did start do all the work.
    }
  }

  void serve(int worker) {
    set_affinity(kThisThread, cpus_);  // The thread that started this one may be bound.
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

  CpuSet cpus_ = process_cpus();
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

std::unique_ptr<Executor> make_thread_pool(int threads) {
  return std::make_unique<ThreadPool>(threads);
}

}  // namespace nearcell
