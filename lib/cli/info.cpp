#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "nearcell/search.hpp"

namespace nearcell::cli {

void add_info(CLI::App& app) {
  CLI::App* command = app.add_subcommand("info", "Show what this build can use on this machine");
  const CLI::Option* as_json = command->add_flag("--json")->description("Print it as JSON");
  command->callback([as_json] {
    print({{"version", version()},
           {"simd", simd_names()},
           {"executors", executor_names()},
           {"threads", Searcher().threads()}},
          as_json->count() > 0);
  });
}

}  // namespace nearcell::cli
