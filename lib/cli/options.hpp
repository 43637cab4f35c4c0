// The options that the searching commands share. Each function's request must outlive the parse.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>

#include "cli/search_request.hpp"

namespace nearcell::cli {

enum class SearchKind { kRadius, kNearest, kEither };

/// The file and how to read it, the cell, --radius or -k, and how to run.
void add_search_options(CLI::App& command, SearchRequest& request, SearchKind kind);

/// Then, what a list holds.
void add_list_options(CLI::App& command, SearchRequest& request, SearchKind kind);

/// Checks what no single option shows, and fills in what follows from several.
void complete(SearchRequest& request, SearchKind kind);

/// Takes 1e6 too, and keeps CLI11 from reading 010 as octal and -1 as the largest number.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most = (std::uint64_t{1} << 53) - 1);

void add_widths_option(CLI::App& command, std::vector<double>& widths);

}  // namespace nearcell::cli
