#include "cli/app.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/options.hpp"
#include "io/file_error.hpp"
#include "io/text/text.hpp"
#include "parallel/affinity.hpp"

namespace nearcell::cli {

namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

std::string check_list_name(const std::string& path) {
  const bool looks_like_file = io::is_one_of(
      io::extension_of(path), ".npy .npz .gz .zip .tsv .txt .json .xlsx .parquet .h5");
  return path.empty() || looks_like_file ? "name a folder, a .csv file, or - for standard output"
                                         : "";
}

bool would_replace(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code missing;
  const std::filesystem::path file = std::filesystem::canonical(input, missing);
  return std::filesystem::equivalent(file, output, missing) ||
         std::filesystem::equivalent(file.parent_path(), output, missing);
}

void add_search(CLI::App& command, SearchCommand& search, SearchKind kind,
                const App::Action<SearchCommand>& run) {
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
  command.callback([&search, kind, run] {
    complete(search.request, kind);
    for (const std::string& input : {search.request.points.path, search.request.queries.path}) {
      if (search.output != "-" && would_replace(search.output, input == "-" ? "/dev/stdin" : input))
        throw CLI::ValidationError("--output", "the list must not replace the input");
    }
    run(search);
  });
}

void add_within(CLI::App& app, SearchCommand& search, const App::Action<SearchCommand>& run) {
  CLI::App* command = app.add_subcommand("within", "Find every pair closer than a radius");
  add_search(*command, search, SearchKind::kRadius, run);
  command->footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6\n"
      "  nearcell within run.lammpstrj.gz -r 2.8 --frames 100::10 --half --shifts -o list\n"
      "  nearcell within water.pdb --cutoff O-H=1.2,O-O=3.5 --ids --distances -o bonds.csv\n"
      "  nearcell within points.csv --columns 2,3,4 -r 0.5 --cell 30,30,30 --periodic xy\n"
      "  cat water.gro | nearcell within - --format gro -r 0.35 -o -");
}

void add_nearest(CLI::App& app, SearchCommand& search, const App::Action<SearchCommand>& run) {
  CLI::App* command = app.add_subcommand("nearest", "Find the k nearest neighbours of every point");
  add_search(*command, search, SearchKind::kNearest, run);
  command->footer(
      "Examples:\n"
      "  nearcell nearest cloud.ply -k 16 -o list\n"
      "  nearcell nearest scan.npy -k 1 --queries probes.csv --max-distance 0.1 -o matches.csv");
}

}  // namespace

void prepare_process() {
  // Or else the next file to be opened would take the number of a closed standard descriptor. The
  // stand-in is opened the wrong way round, so that using it still fails.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  // OpenMP may have bound this thread to its first place. The threads that it starts would share
  // that place, and so would the main threads of all other ranks and commands of the job.
  set_affinity(kThisThread, process_cpus());
}

App::App(const std::string& name, const std::string& description) : parser(description, name) {
  parser.set_version_flag("--version", std::string(version()));
  parser.require_subcommand(0, 1);
}

void App::add_searches(const Action<SearchCommand>& run) {
  add_within(parser, within_, run);
  add_nearest(parser, nearest_, run);
}

void App::add_bench(const Action<BenchCommand>& run) {
  CLI::App* command =
      parser.add_subcommand("bench", "Time the search on the first frame of a file");
  add_search_options(*command, bench_.request, SearchKind::kEither);
  add_list_options(*command, bench_.request, SearchKind::kEither);
  command
      ->add_option("--repeats", bench_.repeats,
                   "Keep the best of this many; by default, half a second's worth")
      ->transform(whole_number(1, 1'000'000'000));
  command->add_flag("--csr", bench_.csr, "Store compressed sparse rows")->excludes("-k");
  command->footer("Example:\n  nearcell bench liquid.xyz --radius 2.8 --threads 1");
  command->callback([this, run] {
    complete(bench_.request, SearchKind::kEither);
    run(bench_);
  });
}

int App::run(int argc, char** argv, std::ostream& help, std::ostream& errors) {
  const auto complain = [&](std::string cause, int status) {
    // One line, whatever a file's name holds.
    std::ranges::replace_if(cause, [](unsigned char c) { return c < ' '; }, ' ');
    errors << parser.get_name() + ": " + cause + '\n';
    return status;
  };
  try {
    parser.parse(argc, argv);
    if (parser.get_subcommands().empty()) throw CLI::RequiredError("A command");
    return 0;
  } catch (const CLI::Success& request) {
    parser.exit(request, help, errors);
    return help.flush() ? 0 : complain("standard output: " + io::system_cause(), kFailure);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + " (see --help)", kWrongUsage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", kFailure);
  } catch (const std::exception& error) {
    return complain(error.what(), kFailure);
  }
}

}  // namespace nearcell::cli
