#pragma once

#include "cli/commands/commands.hpp"
#include "distributed/group.hpp"

namespace nearcell::cli {

/// `nearcell-mpi bench`. Collective.
void run_bench(const BenchCommand& command, const mpi::Group& group);

}  // namespace nearcell::cli
