// The commands, each with what its options set. main.cpp parses those.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/search_request.hpp"

namespace nearcell::cli {

/// `within` or `nearest`.
struct SearchCommand {
  SearchRequest request;
  std::string output;  ///< Empty for none, and "-" for standard output.
  bool force = false;

  void run() const;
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
