// Runs a Problem through the library and compares what comes back.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "nearcell/nearcell.hpp"
#include "support/brute_force.hpp"

namespace nearcell::test {

Points view(const std::vector<Point>& points, std::size_t dimension = 3);

/// With their attributes.
Points points_of(const Problem& problem);
Cutoff cutoff_of(const Problem& problem);

/// With shifts, distances and vectors if `outputs`.
WithinOptions options_of(const Problem& problem, bool outputs);

template <class Result>
Result solve(const Problem& problem, bool outputs = false, const Settings& settings = {}) {
  return within<Result>(points_of(problem), cutoff_of(problem), options_of(problem, outputs),
                        settings);
}

NearestOptions nearest_options_of(const Problem& problem, std::optional<double> max_distance = {});

/// Outputs that the list lacks are zero.
Rows to_rows(const NeighborList& list);
Rows to_rows(const CsrList& list);
/// Checks the places that are not filled, and leaves them out.
Rows to_rows(const NearestList& list);

::testing::AssertionResult same_rows(const Rows& actual, const Rows& expected);

/// Results that outlive a search, so that each lands on what the last one left.
struct Results {
  NeighborList rows;
  CsrList csr;
  NeighborCounts counts;
  Summary summary;
};

/// Checks every form of result, with and without outputs.
void expect_all_forms(Searcher& searcher, Results& results, const Problem& problem,
                      const Rows& expected);

/// Checks every form on every SIMD target against brute force, and returns the rows.
Rows checked(const Problem& problem);

/// The first seed of a batch of a property test. With --gtest_shuffle, each run has others.
std::uint64_t first_seed(int batch);

/// Settings for every target, executor and a few thread counts, each with a label.
class EveryMachine {
 public:
  EveryMachine();
  std::vector<std::pair<std::string, Settings>> settings;

 private:
  std::vector<std::shared_ptr<void>> keep_alive_;
};

/// A host's executor on plain threads.
class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(int threads) : threads_(threads) {}

  [[nodiscard]] int concurrency() const override { return threads_; }
  void run(std::size_t count, Task& task) override;

  [[nodiscard]] std::size_t loops() const { return loops_; }

 private:
  int threads_;
  std::size_t loops_ = 0;
};

/// Succeeds if `call` throws an Error whose message holds each of `parts`.
template <class Error, class Call>
::testing::AssertionResult fails_with(const Call& call, const std::vector<std::string>& parts) {
  try {
    call();
  } catch (const Error& error) {
    for (const std::string& part : parts) {
      if (!std::string(error.what()).contains(part)) {
        return ::testing::AssertionFailure() << "no '" << part << "' in: " << error.what();
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace nearcell::test
