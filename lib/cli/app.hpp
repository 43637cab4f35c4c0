// Parses a command line, runs the command, and turns any failure into one line and a status.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <ostream>
#include <string>

#include "cli/commands/commands.hpp"

namespace nearcell::cli {

/// Undoes what the process may have inherited that would harm a command. Call it first in main().
void prepare_process();

/// What nearcell and nearcell-mpi share. Each says how the commands run.
class App {
 public:
  template <class Command>
  using Action = std::function<void(const Command&)>;

  App(const std::string& name, const std::string& description);

  /// `within` and `nearest`.
  void add_searches(const Action<SearchCommand>& run);
  void add_bench(const Action<BenchCommand>& run);

  /// Returns the exit status.
  int run(int argc, char** argv, std::ostream& help, std::ostream& errors);

  CLI::App parser;

 private:
  SearchCommand within_;
  SearchCommand nearest_;
  BenchCommand bench_;
};

}  // namespace nearcell::cli
