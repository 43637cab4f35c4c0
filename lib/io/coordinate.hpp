// A coordinate in a line of text, which may be invalid where the options allow that.
#pragma once

#include <string_view>

#include "io/frames.hpp"

namespace nearcell::io {

/// Whether it is empty, or one of the marks that programs write for a value that they lack.
bool is_missing_value(std::string_view field);

/// Throws BadLine unless `field` is a finite number. With ReadOptions::skip_invalid, one that is
/// missing or not finite gives NaN. `role` says which coordinate it is.
double parse_coordinate(std::string_view field, std::string_view role, const ReadOptions& options);

}  // namespace nearcell::io
