// Parses the command line, runs the command, and turns any failure into one line and a status.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "base/limits.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "io/text.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::cli {

namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

std::string check_list_name(const std::string& path) {
  const bool looks_like_file =
      io::is_one_of(io::extension_of(path), ".npy .npz .gz .tsv .txt .json");
  return path.empty() || looks_like_file ? "name a folder, a .csv file, or - for standard output"
                                         : "";
}

std::string check_set_name(const std::string& path) {
  const bool known = io::is_one_of(io::extension_of(path), ".xyz .extxyz .npy");
  return known ? "" : "the name must end in .xyz, .extxyz or .npy";
}

void add_search(CLI::App& command, SearchCommand& search, SearchKind kind) {
  add_search_options(command, search.request, kind);
  add_list_options(command, search.request, kind);
  command
      .add_option(
          "-o,--output", search.output,
          "Write the list: a folder of .npy arrays, a .csv file, or - for CSV on standard output")
      ->type_name("PATH")
      ->check(check_list_name);
  command.add_flag("--ids", search.request.points.ids,
                   "Write the file's ids in place of numbers in file order");
  command.add_flag("--force", search.force, "Replace an earlier list");
  command.callback([&search, kind] {
    complete(search.request, kind);
    for (const std::string& input : {search.request.points.path, search.request.queries.path}) {
      if (std::error_code missing;
          search.output != "-" && std::filesystem::equivalent(input, search.output, missing))
        throw CLI::ValidationError("--output", "the list must not replace the input");
    }
    search.run();
  });
}

void add_within(CLI::App& app, SearchCommand& search) {
  CLI::App* command = app.add_subcommand("within", "Find every pair closer than a radius");
  add_search(*command, search, SearchKind::kRadius);
  command->footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6\n"
      "  nearcell within run.lammpstrj.gz -r 2.8 --frames 100::10 --half --shifts -o list\n"
      "  nearcell within water.pdb --cutoff O-H=1.2,O-O=3.5 --ids --distances -o bonds.csv\n"
      "  nearcell within points.csv --columns 2,3,4 -r 0.5 --cell 30,30,30 --periodic xy\n"
      "  cat water.gro | nearcell within - --format gro -r 0.35 -o -");
}

void add_nearest(CLI::App& app, SearchCommand& search) {
  CLI::App* command = app.add_subcommand("nearest", "Find the k nearest neighbours of every point");
  add_search(*command, search, SearchKind::kNearest);
  command->footer(
      "Examples:\n"
      "  nearcell nearest cloud.ply -k 16 -o list\n"
      "  nearcell nearest scan.npy -k 1 --queries probes.csv --max-distance 0.1 -o matches.csv");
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

void add_bench(CLI::App& app, BenchCommand& bench) {
  CLI::App* command = app.add_subcommand("bench", "Time the search on the first frame of a file");
  add_search_options(*command, bench.request, SearchKind::kEither);
  add_list_options(*command, bench.request, SearchKind::kEither);
  command
      ->add_option("--repeats", bench.repeats,
                   "Keep the best of this many; by default, half a second's worth")
      ->transform(whole_number(1, 1'000'000'000));
  command->add_flag("--csr", bench.csr, "Store compressed sparse rows")->excludes("-k");
  command->footer("Example:\n  nearcell bench liquid.xyz --radius 2.8 --threads 1");
  command->callback([&bench] {
    complete(bench.request, SearchKind::kEither);
    bench.run();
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
      ->transform(whole_number(0, kMostPoints))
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
  SearchCommand within;
  SearchCommand nearest;
  StatsCommand stats;
  BenchCommand bench;
  GenerateCommand generate;
  InfoCommand info;

  CLI::App app("Exact neighbour lists, fast.", "nearcell");
  app.set_version_flag("--version", std::string(version()));
  app.require_subcommand(0, 1);
  add_within(app, within);
  add_nearest(app, nearest);
  add_stats(app, stats);
  add_bench(app, bench);
  add_generate(app, generate);
  add_info(app, info);
  app.footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6 -o list\n"
      "  nearcell nearest cloud.ply -k 16 -o list.csv\n"
      "  nearcell within --help");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  return 0;
}

int complain(std::string cause, int status) {
  // One line, whatever a file's name holds.
  std::ranges::replace_if(
      cause, [](unsigned char c) { return c < ' '; }, ' ');
  std::cerr << "nearcell: " << cause << '\n';
  return status;
}

}  // namespace

}  // namespace nearcell::cli

int main(int argc, char** argv) {
  using namespace nearcell::cli;
  try {
    return run(argc, argv);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + " (see --help)", kWrongUsage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", kFailure);
  } catch (const std::exception& error) {
    return complain(error.what(), kFailure);
  }
}
