// Each command adds its options to the program, with a callback that runs it.
#pragma once

#include <CLI/CLI.hpp>

namespace nearcell::cli {

void add_within(CLI::App& app);
void add_nearest(CLI::App& app);
void add_stats(CLI::App& app);
void add_bench(CLI::App& app);
void add_generate(CLI::App& app);
void add_info(CLI::App& app);

}  // namespace nearcell::cli
