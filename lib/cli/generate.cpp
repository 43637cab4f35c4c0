#include <memory>

#include "base/limits.hpp"
#include "cli/commands.hpp"
#include "cli/numbers.hpp"
#include "cli/report.hpp"
#include "io/npy.hpp"
#include "io/xyz.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::cli {

namespace {

struct Generate {
  std::string kind;
  std::int64_t size = 100'000;
  std::uint64_t seed = 1;
  std::string path;
  bool force = false;
  bool as_json = false;

  void run() const {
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
};

std::string check_format(const std::string& path) {
  const std::string extension = io::extension_of(path);
  const bool known = extension == ".xyz" || extension == ".extxyz" || extension == ".npy";
  return known ? "" : "the name must end in .xyz, .extxyz or .npy";
}

}  // namespace

void add_generate(CLI::App& app) {
  const auto generate = std::make_shared<Generate>();
  const auto kinds = workloads::kinds();
  CLI::App* command =
      app.add_subcommand("generate", "Write one of the standard kinds of point set");
  command->add_option("KIND", generate->kind, "The kind of set")
      ->required()
      ->check(CLI::IsMember(std::vector<std::string>(kinds.begin(), kinds.end())));
  command->add_option("-n,--points", generate->size, "The number of points")
      ->transform(whole_number(0, kMostPoints))
      ->capture_default_str();
  command->add_option("--seed", generate->seed, "Chooses the set")
      ->transform(whole_number(0))
      ->capture_default_str();
  command
      ->add_option("-o,--output", generate->path,
                   "An .xyz file, or an .npy file, which has no cell")
      ->type_name("FILE")
      ->required()
      ->check(check_format);
  command->add_flag("--force", generate->force, "Replace the file");
  command->add_flag("--json", generate->as_json, "Print the cell and the usual radius as JSON");
  command->footer("Example:\n  nearcell generate liquid -n 32000 -o liquid.xyz");
  command->callback([generate] { generate->run(); });
}

}  // namespace nearcell::cli
