// Shows what this build can use on this machine.
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

void InfoCommand::run() const {
  print({{"version", version()},
         {"simd", simd_names()},
         {"executors", executor_names()},
         {"threads", Searcher().threads()}},
        as_json);
}

}  // namespace nearcell::cli
