#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

namespace nearcell::bench {

/// Prints each case as it ends, and then the ratios between them as Markdown tables.
class Scoreboard final : public benchmark::ConsoleReporter {
 public:
  Scoreboard() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  /// A row of a table: a counter, or the ratio of two, each written as case:counter.
  struct Line {
    const char* title;
    const char* value;
    const char* over = nullptr;
  };

 private:
  void print_table(const std::vector<Line>& lines);

  std::vector<std::string> workloads_;
  std::map<std::string, double> counters_;  // By workload/case:counter.
};

}  // namespace nearcell::bench
