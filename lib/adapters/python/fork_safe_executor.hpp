// Threads that keep working after fork().
#pragma once

#include <memory>

#include "nearcell/executor.hpp"

namespace nearcell::python {

/// Starts to count forks. Call it once, before anything else here.
void watch_forks();

/// How many forks lie between the process that imported the module and this one.
int fork_depth();

/// The library's default executor, or plain threads in a forked child. There oneTBB and OpenMP wait
/// for threads that no longer exist, or for locks that those threads held.
class ForkSafeExecutor final : public Executor {
 public:
  /// 0 means the default count.
  explicit ForkSafeExecutor(int threads) : threads_(threads) {}
  ~ForkSafeExecutor() override { abandon_if_inherited(); }

  [[nodiscard]] int concurrency() const override { return current().concurrency(); }
  void run(std::size_t count, Task& task) override { current().run(count, task); }

 private:
  Executor& current() const;
  void abandon_if_inherited() const;

  int threads_;
  mutable std::unique_ptr<Executor> executor_;
  mutable int made_at_depth_ = 0;
};

}  // namespace nearcell::python
