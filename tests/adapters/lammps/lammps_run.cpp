#include "lammps_run.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace nearcell::test {

namespace {

/// Lets Open MPI run as root and on few CPUs, and spares it the search for a network.
constexpr const char* kOpenMpiSettings =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
    "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 "
    "OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_ess_singleton_isolated=1 "
    "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none ";

std::optional<double> number_after(const std::string& line, const std::string& label) {
  if (!line.starts_with(label)) return std::nullopt;
  return std::stod(line.substr(label.size()));
}

void parse(LammpsRun& run) {
  enum class Section { kOther, kThermo, kBuilders } section = Section::kOther;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Loop time") ||
        (section == Section::kBuilders && !line.starts_with("  (")))
      section = Section::kOther;

    if (section == Section::kThermo) {
      std::istringstream numbers(line);
      std::vector<double> row(std::istream_iterator<double>(numbers), {});
      if (!row.empty()) run.thermo.push_back(row);
    } else if (section == Section::kBuilders) {
      run.builders.push_back(line.substr(line.find(')') + 2));
    } else if (line.starts_with("Step ")) {
      section = Section::kThermo;
    } else if (line.starts_with("Neighbor lists are built by")) {
      section = Section::kBuilders;
    } else if (const auto entries = number_after(line, "Total # of neighbors = ")) {
      run.neighbors.push_back(*entries);
    } else if (const auto builds = number_after(line, "Neighbor list builds = ")) {
      run.rebuilds += static_cast<std::int64_t>(*builds) + 1;
    } else if (const auto lists = number_after(line, "Neighbor lists built by nearcell = ")) {
      run.built_by_nearcell += static_cast<std::int64_t>(*lists);
    }
  }
}

}  // namespace

LammpsRun run_lammps(const std::string& program, const std::string& script, const Launch& launch) {
  std::string folder = std::filesystem::temp_directory_path() / "nearcell-lammps-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  std::ofstream(folder + "/script") << script;

  std::ostringstream command;
  // Runs that share Open MPI's temporary folder can delete it under one another.
  command << "cd '" << folder << "' && TMPDIR=$PWD " << kOpenMpiSettings
          << "OMP_NUM_THREADS=" << launch.threads;
  if (launch.ranks > 1) command << " '" MPIEXEC "' -n " << launch.ranks;
  command << " '" << program << "' -in script -log none -nocite -var data '" LAMMPS_DATA "'"
          << " </dev/null >output 2>&1";

  LammpsRun run;
  run.succeeded = std::system(command.str().c_str()) == 0;
  std::ostringstream output;
  output << std::ifstream(folder + "/output").rdbuf();
  run.output = output.str();
  std::filesystem::remove_all(folder);
  parse(run);
  return run;
}

}  // namespace nearcell::test
