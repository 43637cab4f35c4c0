// Writes one of the standard kinds of point set.
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/report.hpp"
#include "io/npy.hpp"
#include "io/xyz/xyz.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::cli {

void GenerateCommand::run() const {
  io::discard_staged_output_on_signals();
  io::StagedOutput output(path, force);
  const workloads::Workload set = workloads::generate(kind, static_cast<std::size_t>(size), seed);
  if (io::extension_of(path) == ".npy") {
    io::NpyWriter<double> writer(output.open(), {3});
    for (const auto& point : set.points) writer.append(point);
    writer.close();
  } else {
    io::OutputFile file = output.open();
    io::write_xyz(file, set.points, set.cell);
    file.close();
  }
  output.commit();
  print({{"points", set.points.size()}, {"cell", describe(set.cell)}, {"radius", set.radius}},
        as_json);
}

}  // namespace nearcell::cli
