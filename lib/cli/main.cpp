// The nearcell command.
#include <iostream>

#include "base/limits.hpp"
#include "cli/app.hpp"
#include "cli/options.hpp"
#include "io/text/text.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::cli {

namespace {

std::string check_set_name(const std::string& path) {
  const bool known = io::is_one_of(io::extension_of(path), ".xyz .extxyz .npy");
  return known ? "" : "the name must end in .xyz, .extxyz or .npy";
}

void add_stats(CLI::App& app, StatsCommand& stats) {
  CLI::App* command = app.add_subcommand(
      "stats", "Show the load of the cells and the work of a query, on the first frame");
  add_search_options(*command, stats.request, SearchKind::kEither);
  add_widths_option(*command, stats.widths);
  command->footer("Example:\n  nearcell stats liquid.xyz --radius 2.8");
  command->callback([&stats] {
    complete(stats.request, SearchKind::kEither);
    stats.run();
  });
}

void add_generate(CLI::App& app, GenerateCommand& generate) {
  const auto kinds = workloads::kinds();
  CLI::App* command =
      app.add_subcommand("generate", "Write one of the standard kinds of point set");
  command->add_option("KIND", generate.kind, "The kind of set")
      ->required()
      ->check(CLI::IsMember(std::vector<std::string>(kinds.begin(), kinds.end())));
  command->add_option("-n,--points", generate.size, "The number of points")
      ->transform(whole_number(0, kMaxPoints))
      ->capture_default_str();
  command->add_option("--seed", generate.seed, "Chooses the set")
      ->transform(whole_number(0))
      ->capture_default_str();
  command
      ->add_option("-o,--output", generate.path, "An .xyz file, or an .npy file, which has no cell")
      ->type_name("FILE")
      ->required()
      ->check(check_set_name);
  command->add_flag("--force", generate.force, "Replace the file");
  command->add_flag("--json", generate.as_json, "Print the cell and the usual radius as JSON");
  command->footer("Example:\n  nearcell generate liquid -n 32000 -o liquid.xyz");
  command->callback([&generate] { generate.run(); });
}

void add_info(CLI::App& app, InfoCommand& info) {
  CLI::App* command = app.add_subcommand("info", "Show what this build can use on this machine");
  command->add_flag("--json", info.as_json, "Print it as JSON");
  command->callback([&info] { info.run(); });
}

int run(int argc, char** argv) {
  StatsCommand stats;
  GenerateCommand generate;
  InfoCommand info;
  App app("nearcell", "Exact neighbour lists, fast.");
  app.add_searches(&SearchCommand::run);
  add_stats(app.parser, stats);
  app.add_bench(&BenchCommand::run);
  add_generate(app.parser, generate);
  add_info(app.parser, info);
  app.parser.footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6 -o list\n"
      "  nearcell nearest cloud.ply -k 16 -o list.csv\n"
      "  nearcell within --help");
  return app.run(argc, argv, std::cout, std::cerr);
}

}  // namespace

}  // namespace nearcell::cli

int main(int argc, char** argv) {
  nearcell::cli::prepare_process();
  return nearcell::cli::run(argc, argv);
}
