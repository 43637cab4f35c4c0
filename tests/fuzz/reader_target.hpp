// What is asked of a file reader, whatever bytes it gets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearcell::test {

/// The names of the formats, and "gzip".
std::vector<std::string> reader_names();

/// An input is a file and then one byte that chooses the options, and for "gzip" the format.
/// Returns whether the file was read to its end, or else refused in one line that names it. Throws
/// if it was neither.
bool check_reader(const std::string& reader, std::string_view input);

/// Inputs that hold valid files.
std::vector<std::string> reader_seeds(const std::string& reader);

}  // namespace nearcell::test
