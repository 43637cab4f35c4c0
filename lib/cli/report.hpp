// Prints what a command found, for people or as JSON.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "nearcell/cell.hpp"

namespace nearcell::cli {

using Report = nlohmann::ordered_json;

/// As one line of JSON, or as a line for each key and a table for each array of objects.
void print(const Report& report, bool as_json);

/// The vectors as rows, or null.
Report describe(const std::optional<Cell>& cell);

/// Sixteen hexadecimal digits, since JSON numbers cannot be trusted with 64 bits.
std::string digest_text(std::uint64_t digest);

}  // namespace nearcell::cli
