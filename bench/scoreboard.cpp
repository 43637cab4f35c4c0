#include "scoreboard.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <ostream>

namespace nearcell::bench {

void Scoreboard::ReportRuns(const std::vector<Run>& runs) {
  ConsoleReporter::ReportRuns(runs);
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    const std::string& name = run.run_name.function_name;
    const std::string workload = name.substr(0, name.find('/'));
    if (std::ranges::count(workloads_, workload) == 0) workloads_.push_back(workload);
    const std::string prefix = name + ":";
    for (const auto& [counter, value] : run.counters) counters_[prefix + counter] = value;
  }
}

void Scoreboard::Finalize() {
  print_table(
      {{"nearcell, ns a point", "rows:ns_per_point"},
       {"of which the build", "rows:build"},
       {"nanoflann, ns a point", "nanoflann:ns_per_point"},
       {"Times as fast as nanoflann", "nanoflann:ns_per_point", "rows:ns_per_point"},
       {"The same, both on two threads", "nanoflann-2t:ns_per_point", "rows-2t:ns_per_point"},
       {"Time of CSR over rows", "csr:ns_per_point", "rows:ns_per_point"},
       {"Time of AVX2 over AVX-512", "avx2:ns_per_point", "rows:ns_per_point"},
       {"Speed-up on two threads", "rows:ns_per_point", "rows-2t:ns_per_point"},
       {"Work over longest chain", "tasks:work", "tasks:chain"},
       {"One-thread time over that chain", "rows:ns_per_point", "tasks:chain"},
       {"First call, ns a point", "first-call:ns_per_point"},
       {"Peak memory, bytes a point", "first-call:peak_bytes"},
       {"Peak memory over its budget", "first-call:peak_bytes", "first-call:budget_bytes"},
       {"Allocations in a repeat", "rows-2t:allocations"}});
  print_table({{"Rows, ns a point", "rows-outputs:ns_per_point"},
               {"CSR, ns a point", "csr-outputs:ns_per_point"},
               {"CSR in one call, ns a point", "one-call:ns_per_point"}});
  print_table(
      {{"nearcell, ns a point", "nearest:ns_per_point"},
       {"of which the build", "nearest:build"},
       {"nanoflann, ns a point", "nanoflann:ns_per_point"},
       {"Times as fast as nanoflann", "nanoflann:ns_per_point", "nearest:ns_per_point"},
       {"The same, both on two threads", "nanoflann-2t:ns_per_point", "nearest-2t:ns_per_point"},
       {"Time of periodic over open", "periodic:ns_per_point", "nearest:ns_per_point"},
       {"Time of AVX2 over AVX-512", "avx2:ns_per_point", "nearest:ns_per_point"},
       {"Speed-up on two threads", "nearest:ns_per_point", "nearest-2t:ns_per_point"}});
  for (const auto& [ours, theirs, title] :
       {std::array{"other-k:ns_per_point", "nanoflann:ns_per_point", "nearcell, ns a point"},
        {"single-within:ns_per_point", "single-nanoflann:ns_per_point", "Single radius query, ns"},
        {"single-nearest:ns_per_point", "single-nanoflann:ns_per_point",
         "Single nearest query, ns"}}) {
    print_table({{title, ours}, {"Times as fast as nanoflann", theirs, ours}});
  }
  print_table({{"The fluid's own list, ns an entry", "fluid-list:ns_per_point"},
               {"All three lists, ns an entry", "three-lists:ns_per_point"},
               {"Their ratio", "three-lists:ns_per_point", "fluid-list:ns_per_point"}});
  print_table({{"With the rule, ns an entry", "with-rule:ns_per_point"},
               {"Over the plain search", "with-rule:ns_per_point", "without-rule:ns_per_point"},
               {"Entries a row", "with-rule:entries"}});
  print_table({{"Rebuild, ns a point", "verlet-rebuild:ns_per_point"},
               {"Check, ns a point", "verlet-check:ns_per_point"},
               {"Rebuild over check", "verlet-rebuild:ns_per_point", "verlet-check:ns_per_point"},
               {"Exact list over a fresh search", "verlet-exact:ns_per_point",
                "verlet-fresh:ns_per_point"}});
}

/// Has a column for each workload that the first line was measured on.
void Scoreboard::print_table(const std::vector<Line>& lines) {
  const auto find = [&](const std::string& workload, const char* key) {
    const auto found = counters_.find(workload + "/" + key);
    return found == counters_.end() ? std::nan("") : found->second;
  };
  std::vector<std::string> columns = workloads_;
  std::erase_if(columns,
                [&](const std::string& name) { return std::isnan(find(name, lines[0].value)); });
  if (columns.empty()) return;

  std::ostream& out = GetOutputStream();
  const auto print_cell = [&](double value) {
    const int decimals = value >= 100 || value == 0 ? 0 : value >= 10 ? 1 : 2;
    out << ' ';
    if (!std::isnan(value)) out << std::fixed << std::setprecision(decimals) << value << ' ';
    out << '|';
  };
  out << "\n| |";
  for (const std::string& name : columns) out << ' ' << name << " |";
  out << " Mean |\n|---|";
  for (std::size_t k = 0; k <= columns.size(); ++k) out << "--:|";
  for (const Line& line : lines) {
    out << "\n| " << line.title << " |";
    double logarithms = 0;
    for (const std::string& name : columns) {
      const double value =
          find(name, line.value) / (line.over != nullptr ? find(name, line.over) : 1);
      print_cell(value);
      logarithms += std::log(value);
    }
    print_cell(std::exp(logarithms / static_cast<double>(columns.size())));
  }
  out << '\n';
}

}  // namespace nearcell::bench
