// Many workers on one thread, so that a parallel search does the same in every run.
#pragma once

#include <random>

#include "nearcell/executor.hpp"

namespace nearcell::test {

/// Gives each task to a random worker, or all to the first.
class FickleExecutor final : public Executor {
 public:
  [[nodiscard]] int concurrency() const override { return 7; }

  void run(std::size_t count, Task& task) override {
    for (std::size_t index = 0; index < count; ++index)
      task(index, spread ? static_cast<int>(engine_() % 7) : 0);
  }

  bool spread = false;

 private:
  std::mt19937 engine_{1};
};

}  // namespace nearcell::test
