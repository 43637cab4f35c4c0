// The one interface through which nearcell runs anything in parallel.
#pragma once

#include <cstddef>

namespace nearcell {

/// A loop body. It never throws, and never calls back into the executor.
class Task {
 public:
  virtual void operator()(std::size_t index, int worker) noexcept = 0;

 protected:
  ~Task() = default;
};

/// Implement this to run nearcell on a thread pool of your own.
class Executor {
 public:
  virtual ~Executor() = default;

  /// How many workers may run at once, at least 1. Asked at the start of each search.
  [[nodiscard]] virtual int concurrency() const = 0;

  /// Calls task(index, worker) once for each index under `count`, in any order, and returns when
  /// all have finished. `worker` is under concurrency(), and differs between calls that overlap in
  /// time. Tasks vary in length, so hand them out as workers become free.
  virtual void run(std::size_t count, Task& task) = 0;
};

}  // namespace nearcell
