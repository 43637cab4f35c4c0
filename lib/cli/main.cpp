#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "nearcell/settings.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

int complain(std::string cause, int status) {
  // One line, whatever a file's name holds.
  std::ranges::replace_if(
      cause, [](unsigned char c) { return c < ' '; }, ' ');
  std::cerr << "nearcell: " << cause << '\n';
  return status;
}

int run(int argc, char** argv) {
  CLI::App app("Exact neighbour lists, fast.", "nearcell");
  app.set_version_flag("--version", std::string(nearcell::version()));
  app.require_subcommand(0, 1);
  nearcell::cli::add_within(app);
  nearcell::cli::add_nearest(app);
  nearcell::cli::add_stats(app);
  nearcell::cli::add_bench(app);
  nearcell::cli::add_generate(app);
  nearcell::cli::add_info(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  // A write past the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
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
