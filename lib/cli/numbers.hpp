// Reads the numbers in options.
#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdint>
#include <string>

#include "io/file_error.hpp"
#include "io/text.hpp"
#include "nearcell/errors.hpp"
#include "search/horizon.hpp"

namespace nearcell::cli {

/// Takes 1e6 too, and keeps CLI11 from reading 010 as octal and -1 as the largest number.
inline CLI::Validator whole_number(std::uint64_t least,
                                   std::uint64_t most = (std::uint64_t{1} << 53) - 1) {
  const auto respell = [=](std::string& text) -> std::string {
    const double value = io::parse_real(text).value_or(-1);
    if (value != std::floor(value) || value < static_cast<double>(least) ||
        value > static_cast<double>(most)) {
      return message(io::excerpt(text), " is not a whole number from ", least, " to ", most);
    }
    text = to_text(static_cast<std::uint64_t>(value));
    return {};
  };
  return {respell, ""};
}

// CLI11 rounds numbers twice, through long double, which can move a radius off an exact tie.
inline double parse_number(const char* option, std::string_view text) {
  const std::optional<double> value = io::parse_real(text);
  if (!value) throw CLI::ValidationError(option, message(io::excerpt(text), " is not a number"));
  return *value;
}

/// Reports the library's objection to an option's value as wrong usage.
template <class Check>
void as_usage(const char* option, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    throw CLI::ValidationError(option, error.what());
  }
}

inline double parse_length(const char* option, std::string_view text, const char* name) {
  const double length = parse_number(option, text);
  as_usage(option, [&] { check_length(length, name); });
  return length;
}

}  // namespace nearcell::cli
