// How a search runs. No setting changes what it returns.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "nearcell/executor.hpp"

namespace nearcell {

struct Settings {
  /// The most threads to use. 0 means one for each CPU of the process, but no more than its CPU
  /// quota or OMP_NUM_THREADS. A host's own executor decides this for itself.
  int threads = 0;

  /// One of executor_names(), empty for the first of them, or the host's own executor, which must
  /// outlive the Searcher.
  std::variant<std::string, Executor*> executor{};

  /// One of simd_names(), or empty for the first of them.
  std::string simd{};

  /// The most bytes that a stored result may take. 0 means what the process may use.
  std::uint64_t memory_limit = 0;

  /// The most entries that a search may find, stored or not. 0 also means this default.
  std::uint64_t entry_limit = std::uint64_t{1} << 40;

  /// Asked between small pieces of work, by every thread of a search at once, so it must be quick
  /// and thread-safe. Once it returns true, the call throws Stopped.
  std::function<bool()> should_stop{};

  /// Told the fraction of the rows that is done, from 0 to 1, by any thread of a radius or nearest
  /// search. Calls may overlap, and may come slightly out of order. In a batch, only the largest
  /// systems report, each for itself.
  std::function<void(double)> on_progress{};
};

/// The executors in this build, the default first: some of "tbb" and "openmp", and "serial".
std::vector<std::string_view> executor_names();

/// The instruction sets usable on this CPU, best first: some of "avx512", "avx2", "sse4" and
/// "neon", and "portable".
std::vector<std::string_view> simd_names();

/// The library's version, as "major.minor.patch".
std::string_view version();

}  // namespace nearcell
