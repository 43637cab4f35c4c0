// Lets the command run on many cores under `ulimit -v`, as batch systems set it.
#pragma once

#include "nearcell/settings.hpp"

namespace nearcell::cli {

/// Such a limit also counts what each thread only reserves: its stack and a heap of its own. Call
/// this before any thread starts.
void fit_address_limit(Settings& settings);

}  // namespace nearcell::cli
