// Prints what a command found, for people or as JSON.
#pragma once

#include <cstdint>
#include <cstdio>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "cli/input/job.hpp"

namespace nearcell::cli {

using Report = nlohmann::ordered_json;

/// As one line of JSON, or as a line for each key and a table for each array of objects.
void print(const Report& report, bool as_json);

/// Throws FileError if standard output does not take it.
void print_text(const std::string& text);

/// On failure, errno has the cause.
[[nodiscard]] bool try_print_text(const std::string& text, std::FILE* stream);

/// What is searched.
Report describe(const Job& job);

/// The vectors as rows, or null.
Report describe(const std::optional<Cell>& cell);

/// The text that `within` and `nearest` print for a frame.
std::string search_report(const Job& job, const Summary& summary, std::string_view simd);
std::string search_report(const Job& job, const NearestSummary& summary, std::string_view simd);

/// Sixteen hexadecimal digits, since JSON numbers cannot be trusted with 64 bits.
std::string digest_text(std::uint64_t digest);

}  // namespace nearcell::cli
