// Runs an input script through a LAMMPS program, and reads its output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nearcell::test {

struct Launch {
  int ranks = 1;
  int threads = 1;
};

struct LammpsRun {
  bool succeeded = false;
  std::string output;

  /// The numbers of each thermo line.
  std::vector<std::vector<double>> thermo;
  /// The entries in the lists at the end of each run.
  std::vector<double> neighbors;
  /// By LAMMPS's own count, with the one at the start of each run.
  std::int64_t rebuilds = 0;

  /// What the adapter said of each list, such as "nearcell", in the order of the output.
  std::vector<std::string> builders;
  std::int64_t built_by_nearcell = 0;
};

/// The script runs in a folder of its own, and can read LAMMPS's files from ${data}.
LammpsRun run_lammps(const std::string& program, const std::string& script, const Launch& launch);

}  // namespace nearcell::test
