#pragma once

#include "adapters/mpi/group.hpp"
#include "cli/commands.hpp"

namespace nearcell::cli {

/// `nearcell-mpi bench`. Collective.
void run_bench(const BenchCommand& command, const mpi::Group& group);

}  // namespace nearcell::cli
