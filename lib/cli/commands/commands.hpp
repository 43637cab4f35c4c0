// The commands, each with what its options set. app.cpp and main.cpp parse those.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/search_request.hpp"
#include "io/output/list_writer.hpp"

namespace nearcell::cli {

/// `within` or `nearest`.
struct SearchCommand {
  SearchRequest request;
  std::string output;  ///< Empty for none, and "-" for standard output.
  bool force = false;
  mutable int report_error = 0;  ///< The errno with which printing failed beside a list.

  void run() const;

  [[nodiscard]] bool writes_csv() const;
  /// There must be an output.
  [[nodiscard]] std::unique_ptr<io::ListWriter> open_writer() const;
  /// Of one frame. While a list is being written, a failure only ends the printing.
  void print_report(const std::string& text, bool is_first) const;
  /// Once the list is whole, throws FileError for such a failure, unless the reader merely left.
  void check_reports() const;
};

struct StatsCommand {
  SearchRequest request;
  std::vector<double> widths;

  void run() const;
};

struct BenchCommand {
  SearchRequest request;
  int repeats = 0;
  bool csr = false;

  void run() const;
};

/// `repeats` is that of BenchCommand.
bool has_repeated_enough(int done, int repeats, double seconds);

/// As `bench` reports it.
double ns_per_point(double seconds, std::size_t points);

struct GenerateCommand {
  std::string kind;
  std::int64_t size = 100'000;
  std::uint64_t seed = 1;
  std::string path;
  bool force = false;
  bool as_json = false;

  void run() const;
};

struct InfoCommand {
  bool as_json = false;

  void run() const;
};

}  // namespace nearcell::cli
