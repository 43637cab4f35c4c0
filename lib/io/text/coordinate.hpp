// A coordinate in a line of text, which may be invalid where the options allow that.
#pragma once

#include <charconv>
#include <cmath>
#include <string_view>

#include "io/frames.hpp"

namespace nearcell::io {

/// Whether it is empty, or one of the marks that programs write for a value that they lack.
bool is_missing_value(std::string_view field);

/// parse_coordinate() for anything but a plain finite number.
double parse_unusual_coordinate(std::string_view field, std::string_view role,
                                const ReadOptions& options);

/// Throws BadLine unless `field` is a finite number. With ReadOptions::skip_invalid, one that is
/// missing or not finite gives NaN. `role` says which coordinate it is.
inline double parse_coordinate(std::string_view field, std::string_view role,
                               const ReadOptions& options) {
  double value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  const bool is_plain =
      error == std::errc() && end == field.data() + field.size() && std::isfinite(value);
  return is_plain ? value : parse_unusual_coordinate(field, role, options);
}

}  // namespace nearcell::io
